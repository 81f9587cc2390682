import type { Feature } from '../feature';

export const replayFeature: Feature = {};
