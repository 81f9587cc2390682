import { migration } from '../schema/migration';

const SCHEMA = `
-- The streams that have fed this database. The last one does now.
create table streams (
  number integer primary key,
  name text not null,
  since timestamptz not null default now()
);

-- How far each partition of the log is in the ledgers, and the append time of the record before that.
create table stream_positions (
  partition integer primary key,
  next bigint not null,
  time bigint
) with (fillfactor = 10);

-- A workspace's records before restored_to came back from the archive.
create table stream_pins (
  workspace text collate "C" primary key,
  partition integer not null,
  restored_to bigint
);

-- The last record taken from each process. One that comes again is a retry or a copy.
create table stream_senders (
  partition integer not null,
  sender text collate "C" not null,
  serial bigint not null,
  primary key (partition, sender)
) with (fillfactor = 50);
`;

export const streamSchema = migration('Stream1798761601000', SCHEMA);
