import type { Feature } from '../feature';
import { JobWorker } from './job-worker';
import { Rebuilds } from './rebuilds';
import { replaySchema } from './replay.migration';
import { Replays } from './replays';
import { ReplaysController } from './replays.controller';

export const replayFeature: Feature = {
  providers: [Rebuilds],
  api: [Replays],
  controllers: [ReplaysController],
  projector: [JobWorker],
  migrations: [replaySchema],
};
