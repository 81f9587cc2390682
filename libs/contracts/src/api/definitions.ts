import { z } from 'zod';
import { controlDefinition } from '../control';
import { anyDefinition, definitionKind } from '../definition';
import { hash, list, name } from '../fields';
import { metricDefinition, segmentDefinition, templateDefinition } from '../measures';
import { asOfFields, flag, integer, page, pageFields, type RouteSpec } from './route';

const version = { kind: definitionKind, id: name, version: z.int(), registry_uri: z.string() };

const registered = z.object({
  ...version,
  definition: anyDefinition,
  entry: hash,
  seq: z.int(),
  recorded_at: z.string(),
  publisher: name,
});

export const definitionRoutes = {
  apply: {
    method: 'POST',
    path: '/v1/definitions',
    summary: 'Apply definitions, all or none. One that differs from the current becomes the next version',
    permission: 'administer',
    body: z.strictObject({
      controls: list(z.array(controlDefinition)).default([]),
      metrics: list(z.array(metricDefinition)).default([]),
      segments: list(z.array(segmentDefinition)).default([]),
      templates: list(z.array(templateDefinition)).default([]),
    }),
    answer: z.object({
      definitions: z.array(z.object({ ...version, changed: z.boolean() })),
      warnings: z.array(z.string()),
    }),
  },
  list: {
    method: 'GET',
    path: '/v1/definitions',
    summary: 'The definitions in force, in the order that they were applied',
    permission: 'read_all',
    query: z.strictObject({
      kind: definitionKind.optional(),
      id: name.optional(),
      history: flag.optional().describe('Include the versions that were replaced.'),
      ...pageFields,
      ...asOfFields,
    }),
    answer: page(registered),
  },
  get: {
    method: 'GET',
    path: '/v1/definitions/:kind/:id/:version',
    summary: 'One version of a definition: what a `registry_uri` names. A built-in one has no entry',
    permission: 'read',
    params: z.object({ kind: definitionKind, id: name, version: integer(1) }),
    query: z.strictObject(asOfFields),
    answer: registered.partial({ entry: true, seq: true, recorded_at: true, publisher: true }),
  },
} as const satisfies Record<string, RouteSpec>;
