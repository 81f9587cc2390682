import {
  DEFAULT_WORKSPACE,
  duration,
  durationMs,
  isObject,
  type Json,
  messageOf,
  name,
  refuse,
  ROLES,
  STATUSES,
  validate,
  workspaceName,
} from '@readback/contracts';
import { readFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { z } from 'zod';
import { parseSecretYaml } from './secret-yaml';

const workspace = workspaceName.default(DEFAULT_WORKSPACE).describe('The workspace that it serves.');
const milliseconds = (fallback: string) => duration.default(fallback).transform(durationMs);
const httpUrl = z
  .string()
  .refine((url) => /^https?:$/.test(URL.parse(url)?.protocol ?? ''), 'must be an http or https URL');
// A request with a header that cannot be sent takes one of its pool's connections for good.
const headerName = z
  .string()
  .regex(/^[\w!#$%&'*+.^`|~-]+$/)
  .refine((text) => !/^(connection|content-length|expect|keep-alive|transfer-encoding|upgrade)$/i.test(text));
const headerValue = z
  .union([z.string(), z.int(), z.boolean()])
  .transform((value) => String(value).trim())
  .refine((text) => /^[\t -~\x80-\xff]*$/.test(text), 'must be one line of Latin-1 text');
const named = <S extends z.ZodType>(entry: S) =>
  z
    .record(name, entry)
    .nullish()
    .transform((entries) => entries ?? {});
const listed = <S extends z.ZodType>(entry: S) =>
  z
    .array(entry)
    .nullish()
    .transform((entries) => entries ?? []);

export const READ_LIMITS = { concurrency: 16, timeout: '5s', maxBytes: 1024 * 1024 };

const method = <M extends string, S extends z.ZodRawShape>(kind: M, fields: S) =>
  z.strictObject({
    method: z.literal(kind),
    workspace,
    concurrency: z.int().min(1).max(1_000).default(READ_LIMITS.concurrency).describe('Reads at once, in each worker.'),
    timeout: milliseconds(READ_LIMITS.timeout).describe(
      'Of one read. If a worker dies, another takes its read 3 s after this.',
    ),
    max_bytes: z.int().min(1).default(READ_LIMITS.maxBytes).describe('Of an `api` or `sql` answer.'),
    ...fields,
  });

const capability = z.discriminatedUnion('method', [
  method('api', {
    url: httpUrl
      .refine(
        (url) => /^https?:\/\/[^/?#{]+[/?][^#]*\{entity\}/i.test(url),
        'must have {entity} in its path or query, and not in its host',
      )
      .refine(
        (url) => !URL.parse(url)?.username && !URL.parse(url)?.password,
        'must not hold credentials: send them in headers',
      )
      .describe('With `{entity}` in its path or query.'),
    probe: z
      .union([name, z.int().transform(String)])
      .optional()
      .describe('An entity that is known to exist, so that a 404 can be believed.'),
    headers: z.record(headerName, headerValue).default({}).describe('Sent with each read.'),
  }),
  method('sql', {
    source: name.describe('One of `sources`.'),
    query: z.string().regex(/\$1\b/, 'must use $1 for the entity').describe('Gives one row, with the entity as `$1`.'),
  }),
  method('fixture', {
    file: z.string().min(1).describe('A JSON object of states by entity. The path starts at the configuration file.'),
  }),
  method('event', { publisher: name.describe('Whose latest `state` event counts.') }),
  method('tool_result', { accepted_by: name.describe('Who decided to trust the tool.') }),
]);

export const configFile = z.strictObject({
  sources: named(
    z.strictObject({
      url: z
        .string()
        .regex(/^postgres(ql)?:\/\//, 'must be a postgres:// URL')
        .describe('A `postgres://` URL, of a role that can only read.'),
      workspace,
      explore: z.boolean().default(false).describe('Allows ad hoc SQL through `POST /v1/explore`.'),
    }),
  ),
  capabilities: named(capability),
  providers: named(
    z.strictObject({
      scheme: z.enum(['standard-webhooks', 'stripe', 'github']),
      secret: z.string().min(1).describe('What the provider signs with.'),
      provider_id: z.string().min(1).describe("CEL over `body`: the provider's own id, a string or a number."),
      ok: z.string().optional().describe('CEL over `body`. If true, the ack has `ok: true`.'),
      failed: z.string().optional().describe('CEL over `body`. If true, the ack has `ok: false`, whatever `ok` says.'),
      workspace,
    }),
  ),
  inboxes: listed(
    z.strictObject({
      topic: name,
      publisher: name.describe('The name that its events carry.'),
      role: z.enum(ROLES),
      workspace,
    }),
  ),
  alerts: listed(
    z.strictObject({
      url: httpUrl,
      secret: z.string().min(1).describe('Base64, with or without `whsec_` before it.'),
      status: z
        .array(z.enum(STATUSES))
        .min(1)
        .default(['contradicted'])
        .describe('An alert is sent when a claim enters one of these.'),
      workspace,
    }),
  ),
});

export type ConfigFile = z.output<typeof configFile>;
export type Capability<M = ConfigFile['capabilities'][string]['method']> = Extract<
  ConfigFile['capabilities'][string],
  { method: M }
>;

/** Replaces each `${NAME}` after parsing, so that no value of a variable can change the file's structure. */
function withEnvironment(value: Json, env: NodeJS.ProcessEnv, path: (string | number)[] = []): Json {
  if (Array.isArray(value)) return value.map((item, at) => withEnvironment(item, env, [...path, at]));
  if (isObject(value))
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key, withEnvironment(item, env, [...path, key])]),
    );
  if (typeof value !== 'string') return value;
  return value.replace(/\$\{(\w+)\}/g, (_, variable: string) => {
    const text = env[variable];
    if (text === undefined) throw refuse('invalid_request', [{ path, message: `the variable ${variable} is not set` }]);
    return text;
  });
}

/** `folder` is where relative paths start. */
export function parseConfig(value: unknown, folder = '.'): ConfigFile {
  const config = validate(configFile, value);
  for (const [id, entry] of Object.entries(config.capabilities)) {
    if (entry.method === 'fixture') entry.file = resolve(folder, entry.file);
    if (entry.method === 'sql' && config.sources[entry.source]?.workspace !== entry.workspace) {
      const message = `the workspace ${entry.workspace} has no source ${entry.source}`;
      throw refuse('invalid_request', [{ path: ['capabilities', id, 'source'], message }]);
    }
  }
  return config;
}

export async function readConfig(file: string, env: NodeJS.ProcessEnv): Promise<ConfigFile> {
  try {
    const text = new TextDecoder('utf-8', { fatal: true }).decode(await readFile(file));
    return parseConfig(withEnvironment(parseSecretYaml(text) ?? {}, env), dirname(file));
  } catch (error) {
    throw new Error(`${file}: ${messageOf(error)}`, { cause: error });
  }
}
