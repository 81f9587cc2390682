import { z } from 'zod';
import { duration, name } from '../fields';
import { LIMITS } from '../limits';
import type { Permission } from '../roles';
import { durationMs, momentOf } from '../time';

/** One HTTP operation. The server's routing, access check and validation, and the OpenAPI document, all read this. */
export interface RouteSpec {
  method: 'GET' | 'POST' | 'PUT' | 'DELETE';
  /** With `:name` for each path parameter. */
  path: string;
  summary: string;
  permission: Permission;
  /** Of a success. The default is 200. */
  status?: number;
  params?: z.ZodObject;
  query?: z.ZodObject;
  /** A JSON body, or the media type of a body that is not JSON. */
  body?: z.ZodType | string;
  /** A JSON answer, or the media type of an answer that is not JSON. */
  answer: z.ZodType | string;
}

/** A route's query as a client writes it, its query as the server reads it, its body and its answer. */
export type QueryInput<R extends RouteSpec> = z.input<R['query']>;
export type QueryOf<R extends RouteSpec> = z.output<R['query']>;
export type BodyInput<R extends RouteSpec> = z.input<R['body']>;
export type BodyOf<R extends RouteSpec> = z.output<R['body']>;
export type AnswerOf<R extends RouteSpec> = z.output<R['answer']>;

const DIGITS = z.string().regex(/^-?\d+$/, 'must be a whole number');

/** An integer in a query string. */
export const integer = (min: number, max = Number.MAX_SAFE_INTEGER) =>
  z.union([z.number(), DIGITS.transform(Number)]).pipe(z.int().min(min).max(max));

export const flag = z.union([z.boolean(), z.stringbool()]);

/** A time or a bare date, read as milliseconds since 1970. */
export const moment = (edge: 'start' | 'end') =>
  z
    .string()
    .refine(
      (text) => !Number.isNaN(momentOf(text, edge)),
      'must be a date such as 2026-06-15, or an RFC 3339 time with its zone such as 2026-06-15T10:46:03Z',
    )
    .transform((text) => momentOf(text, edge));

export const wait = duration.transform((text) => Math.min(durationMs(text), LIMITS.waitMs));

export const asOfFields = {
  as_of: moment('end').optional().describe('Answer as of this time. A bare date is the end of that day, UTC.'),
  as_of_seq: integer(-1).optional().describe('Answer as of this entry, inclusive.'),
  view: name.optional().describe('Answer from a named replay.'),
};
export type AsOf = z.output<z.ZodObject<typeof asOfFields>>;

export const pageFields = {
  limit: integer(1, LIMITS.pageItems).default(100),
  cursor: z.string().optional().describe("The last page's `next`."),
};

export const periodFields = {
  from: moment('start').optional().describe('On `event_ts`, else `recorded_at`; inclusive.'),
  to: moment('end').optional().describe('On `event_ts`, else `recorded_at`; inclusive.'),
};

export const completeness = {
  as_of_seq: z.int().describe('The last entry that the answer reflects; -1 before the first.'),
  watermark: z.string().describe('An answer for a time up to this one never changes.'),
};
export type Completeness = z.output<z.ZodObject<typeof completeness>>;

export const page = <S extends z.ZodType>(item: S) =>
  z.object({ items: z.array(item), next: z.string().nullable(), ...completeness });
export type Page<T> = { items: T[]; next: string | null } & Completeness;

export const problem = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  detail: z.string(),
  code: z.string(),
  retryable: z.boolean(),
  errors: z.array(z.object({ path: z.array(z.union([z.string(), z.int()])), message: z.string() })).optional(),
});
export type Problem = z.output<typeof problem>;
