import type { Feature } from '../feature';

export const consoleFeature: Feature = {};
