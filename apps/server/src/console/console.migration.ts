import { migration } from '../schema/migration';

const SCHEMA = `
create index refs_corrections on refs (ws, seq) where ref like 'supersedes:%';
drop index grades_findings;
create index grades_findings on grades (view, findings, pos) where until is null and findings <> '{}';
`;

export const consoleSchema = migration('Console1798761608500', SCHEMA);
