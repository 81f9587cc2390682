import { z } from 'zod';
import { hash, identifier, jsonObject, name, timestamp } from '../fields';
import { parameterDefinition } from '../measures';
import { explorationAnswer, packet, packetRerun } from '../packet';
import { asOfFields, completeness, page, pageFields, type RouteSpec } from './route';

/** They file the request's event in the audit trail. */
const labels = { run: identifier.optional(), agent: name.optional(), scope_key: name.optional() };
const params = z.object({ id: hash });

const templateSummary = z.object({
  id: name,
  version: z.int(),
  registry_uri: z.string(),
  description: z.string().optional(),
  built_in: z.boolean(),
  metric: z.object({ id: name, version: z.int(), unit: name, description: z.string().optional() }),
  parameters: z.record(z.string(), parameterDefinition).describe('The window included.'),
  segments: z.array(name),
  counterchecks: z.array(name),
});
export type TemplateSummary = z.output<typeof templateSummary>;

export const packetRoutes = {
  templates: {
    method: 'GET',
    path: '/v1/templates',
    summary: 'What can be measured: the templates in force, each with its metric and parameters',
    permission: 'read',
    query: z.strictObject({ ...pageFields, ...asOfFields }),
    answer: page(templateSummary),
  },
  measure: {
    method: 'POST',
    path: '/v1/packets',
    summary: 'Run a template in one read-only snapshot of its source, and record the packet',
    permission: 'gather',
    body: z.strictObject({
      template: name,
      parameters: jsonObject.default({}),
      data_cutoff: timestamp.optional().describe('An earlier cutoff than the latest possible.'),
      ...labels,
    }),
    answer: packet,
  },
  list: {
    method: 'GET',
    path: '/v1/packets',
    summary: 'Packets, newest first',
    permission: 'read',
    query: z.strictObject({ template: name.optional(), ...labels, ...pageFields, ...asOfFields }),
    answer: page(packet),
  },
  get: {
    method: 'GET',
    path: '/v1/packets/:id',
    summary: 'One packet',
    permission: 'read',
    params,
    query: z.strictObject(asOfFields),
    answer: packet.extend(completeness),
  },
  rerun: {
    method: 'POST',
    path: '/v1/packets/:id/rerun',
    summary: 'Measure again with the pinned definitions, parameters and cutoff, and record whether the packet holds',
    permission: 'read',
    params,
    answer: packetRerun,
  },
  reruns: {
    method: 'GET',
    path: '/v1/packets/:id/reruns',
    summary: 'The reruns of a packet, newest first',
    permission: 'read',
    params,
    query: z.strictObject({ ...pageFields, ...asOfFields }),
    answer: page(packetRerun),
  },
  explore: {
    method: 'POST',
    path: '/v1/explore',
    summary: 'Run one guarded SELECT on a source that allows it. The answer is exploratory, and no evidence',
    permission: 'gather',
    body: z.strictObject({
      source: name.optional().describe('May be left out if only one source allows exploring.'),
      sql: z.string(),
      ...labels,
    }),
    answer: explorationAnswer,
  },
} as const satisfies Record<string, RouteSpec>;
