import { migration } from './migration';

// A view's id is one more word of each claim, so that a search passes over the matches of other views.
const SCHEMA = `
drop index grades_findings, claims_happened, claims_search;
create index grades_findings on grades (view, findings, pos) where until is null and findings <> '{}';
create index claims_happened on claims (view, (pos >> 24), happened_at) where happened_at is not null;
create index claims_search on claims using gin ((search || array_to_tsvector(array[' ' || view::text])));
`;

export const listIndexes = migration('Lists1798761608600', SCHEMA);
