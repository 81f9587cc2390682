import type { Settings } from './config/settings';
import { coreFeature } from './core';
import type { Feature } from './feature';
import { streamFeature } from './stream/feature';

export const featuresOf = async (settings: Settings): Promise<Feature[]> => [
  coreFeature,
  await streamFeature(settings),
];
