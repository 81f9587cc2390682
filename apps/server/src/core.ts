import { APP_FILTER, APP_GUARD } from '@nestjs/core';
import { AccessController } from './access/access.controller';
import { Authenticator } from './access/authenticator';
import { AccessGuard } from './access/guard';
import { Keys } from './access/keys';
import { Workspaces } from './access/workspaces';
import { Claims } from './claims/claims';
import { ClaimsController } from './claims/claims.controller';
import { VerifyAgain } from './claims/verify-again';
import { Definitions } from './definitions/definitions';
import { DefinitionsController } from './definitions/definitions.controller';
import type { Feature } from './feature';
import { Admission } from './http/admission';
import { ProblemFilter } from './http/problems';
import { Ingest } from './ingest/ingest';
import { IngestController } from './ingest/ingest.controller';
import { Trail } from './trail/trail';
import { TrailController } from './trail/trail.controller';
import { Projector } from './projector/projector';
import { Runs } from './runs/runs';
import { RunsController } from './runs/runs.controller';
import { coreSchema } from './schema/core.migration';
import { noTenantStatistics } from './schema/statistics.migration';
import { Capabilities } from './verification/capabilities';
import { CitationReader } from './verification/citation-reader';
import { DueChecks } from './verification/due-checks';
import { Verifier } from './verification/verifier';
import { Commits } from './views/commits';
import { Moments } from './moments/moments';

/** Publishing, grading, reading back and asking: what every other feature builds on. */
export const coreFeature: Feature = {
  providers: [
    { provide: APP_GUARD, useClass: AccessGuard },
    { provide: APP_GUARD, useExisting: Admission },
    { provide: APP_FILTER, useClass: ProblemFilter },
    ...[Admission, Projector, Commits, Moments, Authenticator, Keys, Workspaces, DueChecks],
    ...[Ingest, Trail, Claims, VerifyAgain, Runs, Definitions],
  ],
  controllers: [
    IngestController,
    TrailController,
    ClaimsController,
    RunsController,
    DefinitionsController,
    AccessController,
  ],
  verifier: [Verifier, Capabilities, CitationReader],
  migrations: [coreSchema, noTenantStatistics],
};
