import { z } from 'zod';
import { STATUSES } from '../claim';
import { LEVELS } from '../control';
import { EVENT_TYPES } from '../events';
import { hash, name } from '../fields';
import { LIMITS } from '../limits';
import { AUTHORITIES } from '../roles';
import { asOfFields, completeness, integer, type RouteSpec } from './route';

/** How one node rests on another. Those up to `control` come from a claim's grade, the rest from what events say. */
const RELATIONS = [
  'action',
  'result',
  'ack',
  'approval',
  'selection',
  'verification',
  'turn',
  'run_end',
  'control',
  'cites',
  'supersedes',
  'derived_from',
  'answers',
] as const;
export type Relation = (typeof RELATIONS)[number];

const node = z.object({
  id: hash.describe("An event's or a claim's id, or an artifact's SHA-256."),
  kind: z.enum(['claim', 'event', 'artifact', 'missing']).describe('`missing` is cited but not in the ledger.'),
  depth: z.int().describe('The fewest edges between this node and the root.'),
  type: z.enum(EVENT_TYPES).optional(),
  label: z.string().describe('What it says, cut to one short line.'),
  withheld: z.literal(true).optional().describe('The key may not read it, so the label is only its type.'),
  seq: z.int().optional(),
  recorded_at: z.string().optional(),
  authority: z.enum(AUTHORITIES).optional(),
  publisher: name.optional(),
  run: name.optional(),
  status: z.enum(STATUSES).optional(),
  level: z.enum(LEVELS).optional(),
  event: hash.optional().describe('Of an artifact: the event that recorded it.'),
  href: z.string().optional(),
});
export type GraphNode = z.output<typeof node>;

const edge = z.object({
  from: hash.describe('The dependent.'),
  to: hash.describe('The source that it rests on.'),
  relation: z.enum(RELATIONS),
  seq: z.int().describe('The entry with which the edge first stood.'),
});
export type GraphEdge = z.output<typeof edge>;

const direction = z.enum(['sources', 'dependents']);

const graph = z.object({
  root: hash.describe("The first node's id: for an artifact's event, the artifact's SHA-256."),
  direction,
  nodes: z.array(node).describe('Breadth first.'),
  edges: z.array(edge),
  truncated: z.boolean().describe('There is more, beyond `depth` or `limit`.'),
  ...completeness,
});
export type Graph = z.output<typeof graph>;

export const provenanceRoutes = {
  get: {
    method: 'GET',
    path: '/v1/provenance/:id',
    summary: 'What an event, claim or artifact rests on, or what rests on it',
    permission: 'read',
    params: z.object({ id: z.string() }),
    query: z.strictObject({
      direction: direction.default('sources'),
      depth: integer(0).optional().describe('Follow at most this many edges from the root. The default is all.'),
      limit: integer(1, LIMITS.graphNodes).default(LIMITS.graphNodes).describe('At most this many nodes.'),
      format: z
        .enum(['json', 'prov', 'dot'])
        .default('json')
        .describe('`prov` answers W3C PROV-JSON, and `dot` Graphviz text.'),
      ...asOfFields,
    }),
    answer: graph,
  },
} as const satisfies Record<string, RouteSpec>;
