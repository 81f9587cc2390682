import type { GradedClaim, Status } from '@readback/contracts';
import type { Sql } from '@readback/platform';
import { type Graded, present } from '../claims/present';
import { supersedersOf } from '../claims/superseders';

export type Regraded = Graded & { previous?: Status };

/** Each claim as it stood at its change, so that a change reads the same whenever it is told. */
export async function gradedClaims(sql: Sql, workspace: string, changes: Regraded[]): Promise<GradedClaim[]> {
  const ids = changes.map(({ subject }) => subject.id);
  const corrected = await supersedersOf(sql, workspace, ids, changes.at(-1)?.seq);
  const claims: GradedClaim[] = [];
  for (const change of changes) {
    const { id } = change.subject;
    const by = corrected.has(id) ? (await supersedersOf(sql, workspace, [id], change.seq)).get(id) : undefined;
    claims.push({ ...present(change, by ?? [], change.recordedAt), previous_status: change.previous });
  }
  return claims;
}
