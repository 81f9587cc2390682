import type { ConfigFile } from './config-file';

const SERVER_ROLES = ['api', 'projector', 'verifier'] as const;
export type ServerRole = (typeof SERVER_ROLES)[number];

/** How this process was started. */
export class Settings {
  constructor(
    readonly dataDir: string,
    readonly roles: ReadonlySet<ServerRole>,
    readonly config: ConfigFile,
    readonly env: NodeJS.ProcessEnv,
  ) {}
}

export function parseRoles(text: string): Set<ServerRole> {
  const roles = text.split(',').map((role) => role.trim().toLowerCase());
  const unknown = roles.find((role) => !SERVER_ROLES.includes(role as ServerRole));
  if (unknown !== undefined) throw new Error(`--roles: "${unknown}" is none of ${SERVER_ROLES.join(', ')}`);
  return new Set(roles as ServerRole[]);
}
