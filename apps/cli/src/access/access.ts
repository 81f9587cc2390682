import type { Role } from '@readback/contracts';
import { connect } from '../connect';
import type { JsonOption } from '../options';
import { printList } from '../output/listing';
import { print, printJson, warn } from '../output/terminal';

export interface CreateKeyOptions extends JsonOption {
  role: Role;
}

/** The secret alone goes to stdout, so that `KEY=$(readback keys create ...)` works. */
function printSecret(secret: string, what: string): void {
  warn(`Created ${what}. The secret is shown only now:`);
  print(secret);
}

export async function createKey(name: string, { role, json }: CreateKeyOptions): Promise<void> {
  const created = await connect().keys.create({ name, role });
  if (json) printJson(created);
  else printSecret(created.key, `the ${role} key ${created.id} for ${name}`);
}

export function listKeys(options: JsonOption): Promise<void> {
  const { keys } = connect();
  return printList(
    (query: { cursor?: string }) => keys.list(query),
    { ...options, all: true },
    {
      noun: 'keys',
      head: ['id', 'name', 'role', 'created', 'revoked'],
      row: ({ id, name, role, created_at, revoked_at }) => [id, name, role, created_at, revoked_at],
    },
  );
}

export async function revokeKey(id: string, { json }: JsonOption): Promise<void> {
  const key = await connect().keys.revoke(id);
  if (json) printJson(key);
  else print(`Revoked the ${key.role} key ${key.id} of ${key.name}.`);
}

export async function createWorkspace(name: string, { json }: JsonOption): Promise<void> {
  const created = await connect().workspaces.create(name);
  if (json) printJson(created);
  else printSecret(created.key, `the workspace ${created.name} and its admin key`);
}
