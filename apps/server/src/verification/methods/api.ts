import type { Reading } from '@readback/domain';
import type { Sql } from '@readback/platform';
import { canonical } from '@readback/proof';
import { Pool } from 'undici';
import type { Capability } from '../../config/config-file';
import type { Installation } from '../../config/installation';
import { fetchAnswer } from './fetch-answer';
import { ABSENT, type Method, stateOf, tooLarge } from './method';

const UNPROVEN: Reading = {
  unknown: 'it answered 404, and has never returned a state, so its URL may be wrong: give it a probe that exists',
};

/** The path and query for an entity; undefined if the entity would not stay one segment or one query value. */
function pathFor(template: string, entity: string): string | undefined {
  if (/\p{Cs}/u.test(entity)) return undefined;
  const encoded = encodeURIComponent(entity);
  const parts = template.split('{entity}');
  // URL parsers and servers resolve "." and ".." however they are encoded, and some first decode the slashes in them.
  const inPath = !parts[0]!.includes('?');
  if (inPath && entity.split(/[/\\]/).some((segment) => /^\.\.?(;|$)/.test(segment))) return undefined;
  const { pathname, search } = new URL(parts.join(encoded));
  return pathname + search;
}

export function apiMethod(config: Capability<'api'>, database: Sql, installation: Installation): Method {
  const { url, probe, timeout, max_bytes, workspace } = config;
  const pool = new Pool(new URL(url).origin, {
    connections: config.concurrency,
    maxResponseSize: max_bytes,
    connectTimeout: timeout,
  });
  const headers = {
    accept: 'application/json',
    'user-agent': 'readback',
    ...Object.fromEntries(Object.entries(config.headers).map(([name, value]) => [name.toLowerCase(), value])),
  };
  const fingerprint = installation.mac('capability', canonical({ workspace, url, headers }));
  let proven = false;

  async function get(entity: string, deadline: number): Promise<Reading> {
    const path = pathFor(url, entity);
    if (path === undefined) return { unknown: 'the entity cannot be put in a URL safely' };
    try {
      const { status, body } = await fetchAnswer(pool, path, headers, deadline);
      if (status >= 200 && status < 300) return stateOf(body);
      if (status === 404) return ABSENT;
      return {
        unknown: `it answered ${status}${status >= 300 && status < 400 ? ', and redirects are not followed' : ''}`,
      };
    } catch (error) {
      if ((error as { code?: string }).code === 'UND_ERR_RES_EXCEEDED_MAX_SIZE') return tooLarge(max_bytes);
      throw error;
    }
  }

  async function prove(): Promise<void> {
    await database.query('insert into proven_capabilities values ($1) on conflict do nothing', [fingerprint]);
    proven = true;
  }

  return {
    async read(entity) {
      const deadline = performance.now() + timeout;
      const reading = await get(entity, deadline);
      if (proven || 'unknown' in reading) return reading;
      if ('state' in reading) await prove();
      else if (
        (await database.query('select from proven_capabilities where fingerprint = $1', [fingerprint])).length > 0
      )
        proven = true;
      else if (probe !== undefined && 'state' in (await get(probe, deadline))) await prove();
      return proven ? reading : UNPROVEN;
    },
    close: () => pool.destroy(),
  };
}
