import { migration } from '../schema/migration';

// A question is open from the entry at seq until the one at closed_seq. due_at is when to send its time-out.
const SCHEMA = `
create table questions (
  seq bigint not null,
  closed_seq bigint,
  due_at bigint,
  recipient_key bigint,
  ws integer not null,
  id text collate "C" not null,
  closed_by text collate "C",
  primary key (ws, seq)
);
create unique index questions_id on questions (id, ws);
create index questions_open on questions (ws, seq) where closed_seq is null;
create index questions_closed on questions (ws, closed_seq) where closed_seq is not null;
create index questions_due on questions (due_at) where closed_seq is null and due_at is not null;
`;

export const questionsSchema = migration('Questions1798761605000', SCHEMA);
