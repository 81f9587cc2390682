import type { Feature } from '../feature';

export const artifactsFeature: Feature = {};
