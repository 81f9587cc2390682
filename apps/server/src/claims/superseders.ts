import { obtain, ref } from '@readback/domain';
import type { Sql } from '@readback/platform';
import { entryAt } from '../ledger/rows';

/** By claim: the ids of the claims that supersede it, up to `seq`. A claim that none supersedes is left out. */
export async function supersedersOf(
  sql: Sql,
  workspace: string,
  claims: string[],
  seq = Number.MAX_SAFE_INTEGER,
): Promise<Map<string, string[]>> {
  const found = new Map<string, string[]>();
  if (claims.length === 0) return found;
  const rows = await sql.query<{ claim: string; id: string }>(
    `select claim, encode(e.id, 'hex') as id from workspaces w, unnest($2::text[]) claim,
     lateral (select seq from refs where ws = w.id and ref = $3 || claim and seq <= $4 offset 0) r, ${entryAt('w.id', 'r.seq')}
     where w.name = $1 order by e.seq`,
    [workspace, [...new Set(claims)], ref.supersedes(''), seq],
  );
  for (const { claim, id } of rows) obtain(found, claim, () => []).push(id);
  return found;
}
