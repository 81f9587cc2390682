import type { Feature } from '../feature';

export const questionsFeature: Feature = {};
