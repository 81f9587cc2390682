export const KINDS = ['kill', 'stop', 'cut', 'stall', 'mute', 'hang', 'disk', 'clock'] as const;
export type Kind = (typeof KINDS)[number];

export interface Fault {
  kind: Kind;
  /** Faults of one target never overlap. */
  target: string;
  /** An embedded server ends with its PostgreSQL, so its exit is no crash after this fault. */
  endsServer?: boolean;
  /** Gives the cure. Whatever has ended is started again after the cures. */
  inject(): Cure | Promise<Cure>;
}

export type Cure = () => unknown;
