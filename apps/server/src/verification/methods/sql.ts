import pg from 'pg';
import type { Capability } from '../../config/config-file';
import { ABSENT, type Method, stateOf, tooLarge } from './method';

export function sqlMethod({ query, timeout, max_bytes, concurrency }: Capability<'sql'>, url: string): Method {
  const pool = new pg.Pool({
    connectionString: url,
    max: concurrency,
    connectionTimeoutMillis: timeout,
    query_timeout: timeout + 500,
    application_name: 'readback',
  });
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  // PostgreSQL writes the row as JSON, so numbers keep their digits and an oversized row never leaves it.
  const text = `select case when octet_length(state) <= ${max_bytes} then state end as state
    from (select to_json(readback_row)::text as state from (\n${query.replace(/;\s*$/, '')}\n) readback_row limit 2) states`;

  return {
    async read(entity) {
      if (/[\0\p{Cs}]/u.test(entity)) return { unknown: 'the entity is no text that PostgreSQL can hold' };
      const client = await pool.connect();
      let broken = true;
      try {
        await client.query(`begin read only; set local statement_timeout = ${Math.ceil(timeout)}`);
        const { rows } = await client.query<{ state: string | null }>(text, [entity]);
        await client.query('rollback');
        broken = false;
        if (rows.length > 1) return { unknown: 'the query gave more than one row' };
        if (!rows[0]) return ABSENT;
        return rows[0].state === null ? tooLarge(max_bytes) : stateOf(Buffer.from(rows[0].state));
      } finally {
        client.release(broken);
      }
    },
    close: () => pool.end(),
  };
}
