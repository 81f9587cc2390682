import type { Feature } from '../feature';

export const archiveFeature: Feature = {};
