import type { Feature } from '../feature';
import { Archive } from './archive';
import { archiveSchema } from './archive.migration';
import { AuditController } from './audit/audit.controller';
import { Auditor } from './audit/auditor';
import { Refold } from './audit/refold';
import { LogKeys } from './log-keys';
import { LogController } from './log.controller';
import { Proofs } from './proofs';
import { ArchiveReader } from './read-archive';
import { SealSchedule } from './seal-schedule';
import { Sealer } from './sealer';
import { startCheck } from './start-check';

export const archiveFeature: Feature = {
  providers: [Archive, ArchiveReader, LogKeys, Sealer],
  controllers: [LogController, AuditController],
  api: [startCheck, Proofs, Auditor, Refold],
  projector: [startCheck, SealSchedule],
  verifier: [startCheck],
  migrations: [archiveSchema],
};
