import type { Feature } from '../feature';

export const packetsFeature: Feature = {};
