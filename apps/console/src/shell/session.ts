import { type Permission, PERMISSIONS, type Role } from '@readback/contracts';
import { Readback } from '@readback/sdk';
import { createContext, use } from 'react';

const RETRY_MS = 2_000;

export interface Session {
  client: Readback;
  /** The key's id, never its secret. */
  id: string;
  workspace: string;
  name: string;
  role: Role;
}

export const serverUrl = (): string => new URL('.', location.href).href.replace(/\/$/, '');

export async function openSession(key: string): Promise<Session> {
  const client = new Readback({ url: serverUrl(), key, retryMs: RETRY_MS });
  return { client, ...(await client.whoami()) };
}

export const SessionContext = createContext<Session | undefined>(undefined);

export const useSession = (): Session => use(SessionContext)!;

export function may(role: Role, permission: Permission): boolean {
  const roles: readonly Role[] | 'anyone' = PERMISSIONS[permission];
  return roles === 'anyone' || roles.includes(role);
}
