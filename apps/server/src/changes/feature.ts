import type { Feature } from '../feature';

export const changesFeature: Feature = {};
