import { type Difference, LIMITS } from '@readback/contracts';
import { type Grade, posOf } from '@readback/domain';
import type { Sql } from '@readback/platform';
import { gradeAsOf } from '../claims/list-statement';
import { Ledger } from '../ledger/ledger';
import type { DerivedClaim } from '../views/store-changes';
import { differenceOf } from './difference';
import { controlsOf, endJob, holdJob, type Job } from './job';

const STEP_CLAIMS = 5_000;

interface Unequal {
  pos: number;
  id: string;
  derived: string | null;
  live: string | null;
  replayed: string | null;
}

// $1 is the replay, $2 the live view, $3 and $4 the range of pos, and $5 the seq.
const stretch = (view: string) => `select c.pos, c.id, c.id_key, c.derived, g.grade,
    row(c.happened_at, c.id_key, c.run_key, c.scope_key, c.agent_key, c.control_key, c.source_type, c.search) as filed,
    row(g.seq, coalesce(g.until <= $5, false), g.recorded_at, g.entity_key, g.status, g.level, g.findings) as graded
  from claims c, ${gradeAsOf('$5')} where c.view = ${view} and c.pos >= $3 and c.pos < $4`;

const elsewhere = (view: string) => `(select g.grade from (select * from claims where id_key = one.id_key offset 0) c,
  ${gradeAsOf('$5')} where c.view = ${view} and c.id = one.id and c.pos <> one.pos limit 1)`;

// Other controls can give a derived claim another pos, so one that has no partner at its own is looked for by id.
const UNEQUAL = `
  with one as materialized (
    select coalesce(r.pos, l.pos) as pos, coalesce(r.id, l.id) as id, coalesce(r.id_key, l.id_key) as id_key,
      coalesce(r.derived, l.derived) as derived, l.grade as live, r.grade as replayed
    from (${stretch('$1')}) r full join (${stretch('$2')}) l on l.pos = r.pos and l.id = r.id
    where (r.grade, r.derived, r.filed, r.graded) is distinct from (l.grade, l.derived, l.filed, l.graded)
  )
  select pos, encode(id, 'hex') as id, derived, coalesce(live, ${elsewhere('$2')}) as live, replayed from one
  where (replayed is not null or ${elsewhere('$1')} is null)
    and (live is not null or replayed is distinct from ${elsewhere('$2')})
  order by pos, id`;

const gradeOf = (text: string | null) => (text === null ? undefined : (JSON.parse(text) as Grade));
const seqOf = ({ pos }: Unequal) => Math.floor(pos / LIMITS.claimsPerEvent);

async function describe(sql: Sql, job: Job, rows: Unequal[]): Promise<Difference[]> {
  const replaced = new Set(controlsOf(job).map(({ id }) => id));
  const found = rows.flatMap((row) => {
    const difference = differenceOf(gradeOf(row.live), gradeOf(row.replayed), replaced);
    return difference ? { row, difference } : [];
  });
  const published = found.filter(({ row }) => row.derived === null).map(({ row }) => seqOf(row));
  const said = new Map<number, { summary: string; run?: string }>();
  for await (const entries of new Ledger(sql, job.ws).at<'claim'>(published))
    for (const { seq, event } of entries) said.set(seq, { summary: event.summary, run: event.run });
  return found.map(({ row, difference }) => {
    const { summary, run } =
      row.derived === null ? said.get(seqOf(row))! : (JSON.parse(row.derived) as DerivedClaim).event;
    return { id: row.id, seq: seqOf(row), summary, run, ...difference };
  });
}

/** Compares the next claims of a folded replay with the live view as of then, and finishes the job after the last. */
export async function compareStep(transaction: Sql, job: Job): Promise<Job> {
  await holdJob(transaction, job);
  const end = posOf(job.size);
  const bound = (view: string) =>
    `(select pos from claims where view = ${view} and pos >= $3 order by pos offset ${STEP_CLAIMS} limit 1)`;
  const [step] = await transaction.query<{ live: number; until: number }>(
    `select w.view as live, least($4, ${bound('$2')}, ${bound('w.view')}) as until from workspaces w where id = $1`,
    [job.ws, job.view, job.compared, end],
  );
  const { live, until } = step!;
  const rows = await transaction.query<Unequal>(UNEQUAL, [job.view, live, job.compared, until, job.size - 1]);
  const differences = await describe(transaction, job, rows);
  await transaction.query(
    `with listed as (
       insert into differences select $1, difference_count + at - 1, text from jobs, unnest($3::text[]) with ordinality d (text, at) where view = $1
     )
     update jobs set compared = $2, difference_count = difference_count + cardinality($3), unread_count = unread_count + $4 where view = $1`,
    [job.view, until, differences.map((one) => JSON.stringify(one)), differences.filter(({ unread }) => unread).length],
  );
  if (until < end) return { ...job, compared: until };
  await endJob(transaction, job.view);
  return { ...job, status: 'finished' };
}
