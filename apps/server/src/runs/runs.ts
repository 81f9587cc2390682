import { Injectable } from '@nestjs/common';
import {
  type AnswerOf,
  type ClaimCounts,
  isoTime,
  LIMITS,
  type Page,
  type QueryOf,
  ReadbackError,
  type runRoutes,
  type RunSummary,
} from '@readback/contracts';
import { posOf, type Recorded, UnboundFinder } from '@readback/domain';
import { Database } from '@readback/platform';
import { Claims } from '../claims/claims';
import { gradeAsOf } from '../claims/list-statement';
import { Ledger } from '../ledger/ledger';
import { toEntry } from '../ledger/rows';
import { numbers, runKey } from '../schema/keys';
import { type Moment, pageOf } from '../moments/moment';

type Routes = typeof runRoutes;

const COUNTS = [
  'count(g.pos) as claims',
  ...['supported', 'contradicted', 'uncertain', 'unchecked'].map(
    (status) => `count(*) filter (where g.status = '${status}') as ${status}`,
  ),
  ...['untraceable', 'unsupported_citation'].map(
    (code) => `count(*) filter (where '${code}' = any(g.findings)) as ${code}`,
  ),
].join(', ');

const openingOf = ({ event, seq, recordedAt }: Recorded): Omit<RunSummary, 'counts'> => ({
  run: event.run!,
  agent: event.agent,
  seq,
  recorded_at: isoTime(recordedAt),
});

@Injectable()
export class Runs {
  constructor(
    private readonly database: Database,
    private readonly claims: Claims,
  ) {}

  /** A run is listed, and filtered, by its first entry. */
  async list(moment: Moment, query: QueryOf<Routes['list']>): Promise<Page<RunSummary>> {
    const { agent, from, to, limit } = query;
    const before = Math.min(moment.seq + 1, moment.after?.[0] ?? Infinity);
    const { entries, next } = await new Ledger(this.database, moment.ws).page(
      { agent, from, to, before, limit, order: 'newest' },
      // The sum keeps the planner from reading the whole index of runs and sorting it.
      () =>
        'e.run_key + 0 >= 0 and e.seq = (select seq from entries where ws = e.ws and run_key = e.run_key order by seq limit 1)',
    );
    const firsts = entries.map(openingOf);
    const counts = await this.countClaims(
      moment,
      firsts.map(({ run }) => run),
    );
    return pageOf(
      moment,
      firsts.map((first, at) => ({ ...first, counts: counts[at]! })),
      next,
    );
  }

  async report(moment: Moment, run: string): Promise<AnswerOf<Routes['get']>> {
    const ledger = new Ledger(this.database, moment.ws);
    const finder = new UnboundFinder();
    const decisions: number[] = [];
    let [first, events, ended]: [Recorded | undefined, number, boolean] = [undefined, 0, false];
    for await (const page of ledger.ofRuns([run], moment.seq + 1)) {
      for (const entry of page.filter(({ event }) => event.run === run)) {
        first ??= entry;
        events++;
        ended ||= entry.event.type === 'run_end';
        if (entry.event.type === 'decision') decisions.push(entry.seq);
        finder.add(entry);
      }
    }
    if (!first) throw new ReadbackError('not_found', 'no event has this run');

    const unbound = finder.result();
    const entriesAt = async (seqs: number[]) => {
      for await (const page of ledger.at(seqs.slice(0, LIMITS.pageItems)))
        return page.map((entry) => toEntry(moment.workspace, entry));
      return [];
    };
    const [claims, [counts], decided, loose] = await Promise.all([
      this.claims.list(moment, { run, superseded: true, order: 'oldest', limit: LIMITS.pageItems }),
      this.countClaims(moment, [run]),
      entriesAt(decisions),
      entriesAt(unbound.map(({ seq }) => seq)),
    ]);
    return {
      ...openingOf(first),
      ended,
      claims: claims.items,
      decisions: decided,
      unbound: loose.map((entry, at) => ({ ...entry, reason: unbound[at]!.reason })),
      counts: { ...counts!, events, decisions: decisions.length, unbound: unbound.length },
      truncated: claims.next !== null || decided.length < decisions.length || loose.length < unbound.length,
      ...moment.completeness,
    } as AnswerOf<Routes['get']>;
  }

  private countClaims({ view, seq }: Moment, runs: string[]): Promise<ClaimCounts[]> {
    return this.database.query<ClaimCounts>(
      `select counts.* from unnest($3::bigint[]) with ordinality r (key, n),
       lateral (select ${COUNTS} from claims c, ${gradeAsOf('$2')} where c.view = $1 and c.run_key = r.key and c.pos < $4) counts order by r.n`,
      [view, seq, numbers(runs.map(runKey)), posOf(seq + 1)],
    );
  }
}
