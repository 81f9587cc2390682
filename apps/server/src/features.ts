import type { Settings } from './config/settings';
import { coreFeature } from './core';
import type { Feature } from './feature';
import { streamFeature } from './stream-feature';
import { artifactsFeature } from './artifacts/feature';
import { changesFeature } from './changes/feature';
import { questionsFeature } from './questions/feature';
import { intakeFeature } from './intake-feature';
import { archiveFeature } from './archive/feature';
import { replayFeature } from './replay/feature';
import { provenanceFeature } from './provenance/feature';
import { packetsFeature } from './packets/feature';
import { consoleFeature } from './console/feature';

export const featuresOf = async (settings: Settings): Promise<Feature[]> => [
  coreFeature,
  await streamFeature(settings),
  artifactsFeature,
  changesFeature,
  questionsFeature,
  intakeFeature,
  archiveFeature,
  replayFeature,
  provenanceFeature,
  packetsFeature,
  consoleFeature,
];
