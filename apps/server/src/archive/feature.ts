import type { Feature } from '../feature';
import { Archive } from './archive';
import { archiveSchema } from './archive.migration';
import { LogKeys } from './log-keys';
import { LogController } from './log.controller';
import { Proofs } from './proofs';
import { SealSchedule } from './seal-schedule';
import { Sealer } from './sealer';
import { startCheck } from './start-check';

export const archiveFeature: Feature = {
  providers: [Archive, LogKeys, Sealer],
  controllers: [LogController],
  api: [startCheck, Proofs],
  projector: [startCheck, SealSchedule],
  verifier: [startCheck],
  migrations: [archiveSchema],
};
