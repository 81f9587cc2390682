import { migration } from '../schema/migration';

const SCHEMA = `
-- The edges that events state, between the refs of events and artifacts.
create table links (
  seq bigint not null,
  dependent_key bigint not null,
  source_key bigint not null,
  view integer not null,
  relation text collate "C" not null,
  dependent text collate "C" not null,
  source text collate "C" not null
);
create index links_dependent on links (view, dependent_key, seq);
create index links_source on links (view, source_key, seq);
create index links_upload on links (view, source_key, seq) where relation = 'upload';
`;

export const provenanceSchema = migration('Provenance1798761604000', SCHEMA);
