import type { Feature } from '../feature';
import { Artifacts } from './artifacts';
import { ArtifactsController } from './artifacts.controller';

export const artifactsFeature: Feature = { providers: [Artifacts], controllers: [ArtifactsController] };
