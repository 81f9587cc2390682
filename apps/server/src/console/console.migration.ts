import { migration } from '../schema/migration';

export const consoleSchema = migration(
  'Console1798761608500',
  "create index refs_corrections on refs (ws, seq) where ref like 'supersedes:%'",
);
