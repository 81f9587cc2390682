import { z } from 'zod';
import { controlDefinition } from '../control';
import { hash, name } from '../fields';
import { asOfFields, page, pageFields, flag, type RouteSpec } from './route';

const version = { kind: z.literal('control'), id: name, version: z.int() };

export const definitionRoutes = {
  apply: {
    method: 'POST',
    path: '/v1/definitions',
    summary: 'Apply definitions, all or none. One that differs from the current becomes the next version',
    permission: 'administer',
    body: z.strictObject({ controls: z.array(controlDefinition).default([]) }),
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
      id: name.optional(),
      history: flag.optional().describe('Include the versions that were replaced.'),
      ...pageFields,
      ...asOfFields,
    }),
    answer: page(
      z.object({
        ...version,
        definition: controlDefinition,
        entry: hash,
        seq: z.int(),
        recorded_at: z.string(),
        publisher: name,
      }),
    ),
  },
} as const satisfies Record<string, RouteSpec>;
