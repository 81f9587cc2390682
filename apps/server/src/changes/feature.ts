import type { Feature } from '../feature';
import { alertsSchema } from './alerts/alerts.migration';
import { Courier } from './alerts/courier';
import { Endpoints } from './alerts/endpoints';
import { Outbox } from './alerts/outbox';
import { ChangesController } from './changes.controller';
import { Feed } from './feed';
import { GradeChanges } from './grade-changes';

export const changesFeature: Feature = {
  providers: [Endpoints, Outbox],
  controllers: [ChangesController],
  api: [Feed, GradeChanges],
  verifier: [Courier],
  migrations: [alertsSchema],
};
