import { z } from 'zod';
import { name } from '../fields';
import { ROLES } from '../roles';
import { asOfFields, page, pageFields, type RouteSpec } from './route';

export const workspaceName = z
  .string()
  .regex(
    /^[a-zA-Z0-9][\w.-]{0,62}$/,
    'must be 1 to 63 letters, digits, "_", "." or "-", and start with no punctuation',
  );

const holder = { name, role: z.enum(ROLES) };
const key = z.object({ id: z.string(), ...holder, created_at: z.string(), revoked_at: z.string().optional() });
export type Key = z.output<typeof key>;

export const accessRoutes = {
  whoami: {
    method: 'GET',
    path: '/v1/whoami',
    summary: 'The workspace, publisher name and role of the key',
    permission: 'read',
    answer: z.object({ id: z.string(), workspace: name, ...holder }),
  },
  createKey: {
    method: 'POST',
    path: '/v1/keys',
    summary: 'Create a key. Its secret is shown once',
    permission: 'administer',
    status: 201,
    body: z.strictObject({
      ...holder,
      name: name.refine((text) => !/\p{Cs}/u.test(text), 'must not contain half a surrogate pair'),
    }),
    answer: z.object({ id: z.string(), key: z.string(), ...holder }),
  },
  listKeys: {
    method: 'GET',
    path: '/v1/keys',
    summary: "The workspace's keys, without their secrets",
    permission: 'administer',
    query: z.strictObject({ ...pageFields, ...asOfFields }),
    answer: page(key),
  },
  revokeKey: {
    method: 'DELETE',
    path: '/v1/keys/:id',
    summary: 'Revoke a key',
    permission: 'administer',
    params: z.object({ id: name }),
    answer: key,
  },
  createWorkspace: {
    method: 'POST',
    path: '/v1/workspaces',
    summary: 'Create a workspace and its first admin key. For admins of `default` only',
    permission: 'administer',
    status: 201,
    body: z.strictObject({ name: workspaceName }),
    answer: z.object({ name, key: z.string() }),
  },
} as const satisfies Record<string, RouteSpec>;
