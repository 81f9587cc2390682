import { z } from 'zod';
import { type Claim, FINDING_CODES, type Status, STATUSES } from '../claim';
import { LEVELS } from '../control';
import { type Entry, EVENT_TYPES } from '../events';
import { name } from '../fields';
import { SOURCE_TYPES } from '../items';
import { integer, type RouteSpec } from './route';

/** A claim as it stood when it took a grade. `previous_status` is absent from its first. */
export type GradedClaim = Claim & { previous_status?: Status };

/** One message of the event stream. */
export type Change = { id: string } & ({ event: 'entry'; data: Entry } | { event: 'grade'; data: GradedClaim });

/** The body of an alert's webhook. */
export interface Alert {
  type: `claim.${Status}`;
  /** When the claim entered the status. */
  timestamp: string;
  workspace: string;
  data: GradedClaim;
}

export const changeRoutes = {
  stream: {
    method: 'GET',
    path: '/v1/events/stream',
    summary: 'Server-Sent Events: each `entry`, then each `grade` that it changed. Resume with Last-Event-ID',
    permission: 'read',
    query: z.strictObject({
      after_seq: integer(-1).optional().describe('Start after this entry and its grades. The default is now.'),
      only: z.enum(['entry', 'grade']).optional(),
      run: name.optional(),
      scope_key: name.optional(),
      agent: name.optional(),
      source_type: z.enum(SOURCE_TYPES).optional(),
      type: z.enum(EVENT_TYPES).optional().describe('Only entries, of this type.'),
      status: z.enum(STATUSES).optional().describe('Only grades, with this status.'),
      level: z.enum(LEVELS).optional().describe('Only grades, with this level.'),
      finding: z.enum(FINDING_CODES).optional().describe('Only grades, with this finding.'),
      control: name.optional().describe('Only grades, by this control.'),
      entity: name.optional().describe('Only grades, about this entity.'),
    }),
    answer: 'text/event-stream',
  },
} as const satisfies Record<string, RouteSpec>;
