import { migration } from '../schema/migration';

const LEDGER_TABLES = ['entries', 'tree_nodes', 'refs', 'aliases'];

const SCHEMA = `
-- Ids of items that stand in the ledger under another id, numbered densely so that a seal finds the new ones.
create table aliases (
  number bigint not null,
  seq bigint not null,
  ws integer not null,
  id bytea not null,
  primary key (ws, number)
);

-- The latest seal of each workspace. The archive decides, and this only saves asking it.
create table seals (
  ws integer primary key,
  number bigint not null,
  size bigint not null,
  aliases bigint not null,
  checkpoint text not null,
  bookmark text
) with (fillfactor = 50);

-- Has a row from the start of a restore until its end.
create table restoring (only_row boolean primary key default true check (only_row));

create function refuse_change() returns trigger language plpgsql as $$
begin
  raise exception '% on % is refused: the ledger is append-only', tg_op, tg_table_name using errcode = 'restrict_violation';
end $$;

${LEDGER_TABLES.map(
  (table) => `create trigger append_only before update or delete or truncate on ${table}
  for each statement execute function refuse_change();`,
).join('\n')}

create trigger keep_ledger before delete or truncate on workspaces for each statement execute function refuse_change();
`;

export const archiveSchema = migration('Archive1798761603000', SCHEMA);
