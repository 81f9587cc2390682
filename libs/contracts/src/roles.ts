import type { ItemType } from './items';

export const ROLES = ['agent', 'observer', 'reviewer', 'reader', 'admin'] as const;
export type Role = (typeof ROLES)[number];

/** The origin of the events that Readback itself writes. No key has this role. */
export const PLATFORM = { publisher: 'readback', role: 'platform' } as const;
export type EntryRole = Role | typeof PLATFORM.role;

export const AUTHORITIES = ['reported', 'observed'] as const;
export type Authority = (typeof AUTHORITIES)[number];

export const authorityOf = (role: EntryRole): Authority => (role === 'agent' ? 'reported' : 'observed');

const AGENT: ItemType[] = ['claim', 'turn', 'selection', 'action', 'result', 'decision', 'question'];
const OBSERVER: ItemType[] = [...AGENT, 'ack', 'approval', 'state', 'run_end'];
const REVIEWER: ItemType[] = ['claim', 'decision', 'approval', 'answer'];

export const PUBLISHES: Record<Role, readonly ItemType[]> = {
  agent: AGENT,
  observer: OBSERVER,
  reviewer: REVIEWER,
  reader: [],
  admin: [...new Set([...OBSERVER, ...REVIEWER])],
};

/** Who may call a route. Every route declares one. */
export const PERMISSIONS = {
  public: 'anyone',
  /** Any key. A route that shows entries narrows an agent to its own. */
  read: ROLES,
  read_all: ['observer', 'reviewer', 'reader', 'admin'],
  publish: ['agent', 'observer', 'reviewer', 'admin'],
  /** Artifacts and packet requests. */
  gather: ['agent', 'observer', 'admin'],
  replay: ['reader', 'admin'],
  administer: ['admin'],
} as const satisfies Record<string, readonly Role[] | 'anyone'>;
export type Permission = keyof typeof PERMISSIONS;

export const DEFAULT_WORKSPACE = 'default';
