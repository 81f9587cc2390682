import { migration } from '../../schema/migration';

const SCHEMA = `
-- Alerts that no endpoint has taken yet. An endpoint is named by a MAC, since its URL may hold a secret.
create table alerts (
  endpoint text collate "C" not null,
  seq bigint not null,
  pos bigint not null,
  next_at bigint not null,
  attempts integer not null default 0,
  body text not null,
  primary key (endpoint, seq, pos)
) with (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);
create index alerts_due on alerts (endpoint, next_at, seq, pos);
`;

export const alertsSchema = migration('Alerts1798761602000', SCHEMA);
