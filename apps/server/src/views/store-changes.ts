import { LIMITS } from '@readback/contracts';
import { type Changes, type GradeChange, happenedAt, type Subject, type Watch } from '@readback/domain';
import { CopyTarget, type Transaction } from '@readback/platform';
import { canonical, sha256 } from '@readback/proof';
import { idKey, numbers, plain, repeating, runKey, textKey } from '../schema/keys';

export const SEARCH_LANGUAGE = 'english';
/** A derived claim's entity can be as long as its event, and a tsvector holds under 1 MiB. */
const SEARCHED_ENTITY_LENGTH = LIMITS.nameBytes;

/** What the row of a derived claim keeps in place of a ledger entry. */
export type DerivedClaim = Pick<Subject, 'publisher' | 'role' | 'event' | 'derivedFrom'>;

/** Statements whose values are ready to send. */
type Write = (transaction: Transaction) => Promise<unknown>;

function insertClaims(view: number, claims: Subject[]): Write {
  const [ofRun, ofScope, ofAgent, ofControl] = [
    repeating(runKey),
    repeating(textKey),
    repeating(textKey),
    repeating(textKey),
  ];
  const rows = claims.map((claim) => {
    const { pos, id, event, publisher, role, derivedFrom } = claim;
    return {
      p: pos,
      h: happenedAt(claim),
      k: idKey(id),
      r: ofRun(event.run),
      s: ofScope(event.scope_key),
      a: ofAgent(event.agent),
      c: ofControl(event.control),
      i: id,
      t: event.source_type,
      d: derivedFrom && canonical({ publisher, role, event, derivedFrom } satisfies DerivedClaim),
      w: plain(
        event.entity === undefined
          ? event.summary
          : `${event.summary} ${event.entity.slice(0, SEARCHED_ENTITY_LENGTH)}`,
      ),
    };
  });
  const values = [view, JSON.stringify(rows)];
  return (transaction) =>
    transaction.prepared.query(
      `insert into claims (view, pos, happened_at, id_key, run_key, scope_key, agent_key, control_key, id, source_type, derived, search)
     select $1, p, h, k, r, s, a, c, decode(i, 'hex'), t, d, to_tsvector('${SEARCH_LANGUAGE}', w) from json_to_recordset($2)
       as claim (p bigint, h float8, k bigint, r bigint, s bigint, a bigint, c bigint, i text, t text, d text, w text)`,
      values,
    );
}

const GRADES = new CopyTarget('grades', {
  view: 'integer',
  pos: 'bigint',
  seq: 'bigint',
  until: 'bigint',
  recorded_at: 'bigint',
  entity_key: 'bigint',
  status: 'text',
  level: 'text',
  findings: 'text[]',
  grade: 'text',
});

function insertGrades(view: number, grades: GradeChange[]): Write {
  const start = grades[0]!.seq;
  // Going backwards, each claim's next version is known, and what is left is its first in this batch.
  const next = new Map<number, GradeChange>();
  const rows = grades.toReversed().map((change) => {
    const { subject, seq, recordedAt, grade, text } = change;
    const until = next.get(subject.pos)?.seq;
    next.set(subject.pos, change);
    const entity = grade.entity === undefined ? undefined : textKey(grade.entity);
    const findings = grade.findings.map(({ code }) => code);
    return [view, subject.pos, seq, until, recordedAt, entity, grade.status, grade.level, findings, text];
  });
  const older = [...next.values()].filter(({ subject }) => subject.seq < start);
  const copied = [...GRADES.encode(rows.reverse())];
  return async (transaction) => {
    if (older.length > 0) {
      await transaction.prepared.query(
        `update grades set until = closing.seq from (
         select n.seq, g.ctid as row from unnest($2::bigint[], $3::bigint[]) n (pos, seq),
         lateral (select ctid from grades where view = $1 and pos = n.pos order by seq desc limit 1) g
       ) closing where grades.ctid = closing.row`,
        [view, numbers(older.map(({ subject }) => subject.pos)), numbers(older.map(({ seq }) => seq))],
      );
    }
    await GRADES.send(transaction.client, copied).done;
  };
}

function insertWatches(view: number, watches: Watch[]): Write {
  const runs = watches.map(({ run }) => JSON.stringify(run));
  return (transaction) =>
    transaction.query(
      'insert into watches (view, ref, run_hash, run) select $1, * from unnest($2::text[], $3::text[], $4::text[]) on conflict do nothing',
      [view, watches.map(({ ref }) => ref), runs.map((run) => sha256(run).slice(0, 32)), runs],
    );
}

/**
 * Stores a fold's changes in a view, with a fixed number of statements, once the transaction is no longer `busy`.
 * Due checks are the live view's alone.
 */
export async function storeChanges(
  transaction: Transaction,
  view: number,
  { claims, grades, watches }: Changes,
  busy?: Promise<void>,
): Promise<void> {
  const writes = [
    claims.length > 0 && insertClaims(view, claims),
    grades.length > 0 && insertGrades(view, grades),
    watches.length > 0 && insertWatches(view, watches),
  ];
  await busy;
  for (const write of writes) if (write) await write(transaction);
}
