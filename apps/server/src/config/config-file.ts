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
import { parse } from 'yaml';
import { z } from 'zod';

const workspace = workspaceName.default(DEFAULT_WORKSPACE);
const milliseconds = (fallback: string) => duration.default(fallback).transform(durationMs);
const httpUrl = z
  .string()
  .refine((url) => /^https?:$/.test(URL.parse(url)?.protocol ?? ''), 'must be an http or https URL');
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
    concurrency: z.int().min(1).max(1_000).default(READ_LIMITS.concurrency),
    timeout: milliseconds(READ_LIMITS.timeout),
    max_bytes: z.int().min(1).default(READ_LIMITS.maxBytes),
    ...fields,
  });

const capability = z.discriminatedUnion('method', [
  method('api', {
    url: httpUrl
      .refine(
        (url) => /^https?:\/\/[^/?#{]+[/?][^#]*\{entity\}/i.test(url),
        'must have {entity} in its path or query, and not in its host',
      )
      .refine((url) => !URL.parse(url)?.username, 'must not hold credentials: send them in headers'),
    probe: z.union([name, z.int().transform(String)]).optional(),
    headers: z.record(z.string(), z.coerce.string()).default({}),
  }),
  method('sql', { source: name, query: z.string().regex(/\$1\b/, 'must use $1 for the entity') }),
  method('fixture', { file: z.string().min(1) }),
  method('event', { publisher: name }),
  method('tool_result', { accepted_by: name }),
]);

export const configFile = z.strictObject({
  sources: named(
    z.strictObject({
      url: z.string().regex(/^postgres(ql)?:\/\//, 'must be a postgres:// URL'),
      workspace,
      explore: z.boolean().default(false),
    }),
  ),
  capabilities: named(capability),
  providers: named(
    z.strictObject({
      scheme: z.enum(['standard-webhooks', 'stripe', 'github']),
      secret: z.string().min(1),
      provider_id: z.string().min(1),
      ok: z.string().optional(),
      failed: z.string().optional(),
      workspace,
    }),
  ),
  inboxes: listed(z.strictObject({ topic: name, publisher: name, role: z.enum(ROLES), workspace })),
  alerts: listed(
    z.strictObject({
      url: httpUrl,
      secret: z.string().min(1),
      status: z.array(z.enum(STATUSES)).min(1).default(['contradicted']),
      workspace,
    }),
  ),
});

export type ConfigInput = z.input<typeof configFile>;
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
    return parseConfig(withEnvironment((parse(text, { merge: true }) as Json) ?? {}, env), dirname(file));
  } catch (error) {
    // A YAML error goes on to quote the file, which may hold secrets.
    throw new Error(`${file}: ${messageOf(error).replace(/:?\n[^]*/, '')}`, { cause: error });
  }
}
