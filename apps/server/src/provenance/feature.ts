import type { Feature } from '../feature';

export const provenanceFeature: Feature = {};
