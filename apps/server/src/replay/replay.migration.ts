import { migration } from '../schema/migration';

const SCHEMA = `
-- Of a named view: how many entries it is to hold, and the time that it was asked for.
alter table views add column target bigint, add column moment float8;

-- A view that is folded in the background: a replay or, if it has no name, a rebuild. Its progress is views.size.
create table jobs (
  view integer primary key,
  status text not null default 'running',
  request text not null,
  controls text not null default '[]',
  new_controls text not null,
  started_by text,
  started_at bigint not null,
  finished_at bigint,
  error text,
  compared bigint not null default 0,
  difference_count integer not null default 0,
  unread_count integer not null default 0,
  worker text,
  heard_at timestamptz not null default '-infinity'
) with (fillfactor = 50);

create table differences (
  view integer not null,
  ordinal integer not null,
  difference text not null,
  primary key (view, ordinal)
);

-- The reads that would be due if a rebuild were swapped in.
create table rebuilt_checks (
  view integer not null,
  pos bigint not null,
  key text collate "C" not null,
  capability text collate "C" not null,
  task text not null,
  not_before bigint not null,
  wanted_until float8,
  primary key (view, pos, key)
);

-- Views whose rows are still to be deleted.
create table discarded_views (
  view integer primary key,
  discarded_at timestamptz not null default now()
);
`;

export const replaySchema = migration('Replay1798761604001', SCHEMA);
