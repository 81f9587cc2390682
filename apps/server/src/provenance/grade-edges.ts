import type { EventType, Relation } from '@readback/contracts';
import { type Edge, type Grade, posOf, ref, witnessesOf } from '@readback/domain';
import type { Sql } from '@readback/platform';
import { CLAIM_COLUMNS, type ClaimRow, gradeAsOf } from '../claims/list-statement';
import { Ledger } from '../ledger/ledger';
import { collect } from '../ledger/rows';
import { numbers, runKey, textKey } from '../schema/keys';
import type { Moment } from '../moments/moment';
import type { DerivedClaim } from '../views/store-changes';
import type { Nodes } from './nodes';
import { hashOf } from './store-links';

const WITNESSES = ['action', 'result', 'ack', 'approval', 'selection', 'verification', 'turn', 'run_end'] as const;
const witnessRelation = (type?: EventType): Relation | undefined => WITNESSES.find((witness) => witness === type);

const PAGE_ROWS = 2_000;
/** Up to this many ids, PostgreSQL looks for them in a run's grades. With more, it is quicker to send every grade. */
const MAX_SEARCHED_IDS = 16;

interface Version {
  id: string;
  version: number;
  seq: number;
}

/**
 * The edges that a view's grades hold: from a claim to its witnesses, its control's version and the event that it
 * derives from. They need no index of their own, since a witness is in its claim's run or is an ack that the run watches.
 */
export class GradeEdges {
  private readonly versions = new Map<string, Version[]>();

  constructor(
    private readonly sql: Sql,
    private readonly moment: Moment,
    private readonly nodes: Nodes,
  ) {}

  /** The edges from those of the loaded nodes that are claims. */
  async sources(refs: string[], limit: number): Promise<Edge[]> {
    const edges: Edge[] = [];
    const witnessed: Omit<Edge, 'relation'>[] = [];
    for (const dependent of refs) {
      const { witnesses = [], control, derivedFrom } = this.nodes.get(dependent).claim ?? {};
      if (witnessed.length >= 2 * limit) break;
      witnessed.push(...witnesses.map((id) => ({ dependent, source: ref.event(id) })));
      if (derivedFrom) edges.push({ dependent, source: ref.event(derivedFrom), relation: 'derived_from' });
      const version = control && (await this.versionsOf(control.id)).find((one) => one.version === control.version);
      if (version) edges.push({ dependent, source: ref.event(version.id), relation: 'control' });
    }
    await this.nodes.load(witnessed.map(({ source }) => source));
    const listed = witnessed.flatMap((ends) => {
      const relation = witnessRelation(this.nodes.get(ends.source).shown.type);
      return relation ? { ...ends, relation } : [];
    });
    return listed.concat(edges);
  }

  /** The edges from claims to the loaded nodes. It stops once it has `limit`. */
  async dependents(refs: string[], limit: number): Promise<Edge[]> {
    const edges: Edge[] = [];
    for await (const page of this.claimsResting(refs, limit)) {
      for (const edge of page) edges.push(edge);
      if (edges.length >= limit) break;
    }
    return edges;
  }

  /** For each edge, the seq of the claim's first grade that held it. Its nodes must be loaded. */
  async seqsOf(edges: Edge[]): Promise<number[]> {
    if (edges.length === 0) return [];
    const sought = edges.map(({ source, relation }) =>
      relation === 'control' || relation === 'derived_from' ? '' : hashOf(source),
    );
    const rows = await this.sql.query<{ seq: number }>(
      `select (select seq from grades where view = $1 and pos = edge.pos and strpos(grade, edge.id) > 0 order by seq limit 1) as seq
       from unnest($2::bigint[], $3::text[]) edge (pos, id)`,
      [this.moment.view, numbers(edges.map(({ dependent }) => this.nodes.get(dependent).claim!.pos)), sought],
    );
    return rows.map(({ seq }) => seq);
  }

  private async *claimsResting(refs: string[], limit: number): AsyncGenerator<Edge[]> {
    const witnesses = new Map<string, Relation>();
    const [runs, acks] = [new Set<string>(), new Set<string>()];
    for (const name of refs) {
      const { shown, run, watchedAs, defines } = this.nodes.get(name);
      if (defines) yield await this.gradedBy(name, defines.id, defines.version, limit);
      const relation = witnessRelation(shown.type);
      if (!relation) continue;
      witnesses.set(shown.id, relation);
      if (watchedAs !== undefined) acks.add(watchedAs);
      else if (run !== undefined) runs.add(run);
    }
    yield* this.inRuns([...runs], witnesses);
    for await (const watching of this.watching([...acks])) {
      const unseen = [...new Set(watching)].filter((run) => !runs.has(run));
      unseen.forEach((run) => runs.add(run));
      yield* this.inRuns(unseen, witnesses);
    }
  }

  /** A claim is graded by the version in force when it was recorded, so a version's claims are one stretch of an index. */
  private async gradedBy(source: string, control: string, version: number, limit: number): Promise<Edge[]> {
    const [own, next] = (await this.versionsOf(control)).filter((one) => one.version >= version);
    const rows = await this.sql.query<{ id: string }>(
      `select encode(id, 'hex') as id from claims where view = $1 and control_key = $2 and pos >= $3 and pos < $4 order by pos limit $5`,
      [this.moment.view, textKey(control), posOf(own!.seq), posOf(next?.seq ?? this.moment.seq + 1), limit],
    );
    const edges = rows.map(({ id }): Edge => ({ dependent: ref.event(id), source, relation: 'control' }));
    if (!edges[0]) return [];
    // A replay may have graded them all by a control of its own.
    await this.nodes.load([edges[0].dependent]);
    return this.nodes.get(edges[0].dependent).claim?.control?.version === version ? edges : [];
  }

  private async *inRuns(runs: string[], witnesses: Map<string, Relation>): AsyncGenerator<Edge[]> {
    const patterns = witnesses.size > MAX_SEARCHED_IDS ? ['%'] : [...witnesses.keys()].map((id) => `%${id}%`);
    const text = `select r.at, c.* from unnest($2::bigint[]) with ordinality r (key, at), lateral (
        select ${CLAIM_COLUMNS} from claims c, ${gradeAsOf('$3')}
        where c.view = $1 and c.run_key = r.key and c.pos > case when r.at = 1 then $4::bigint else -1 end
          and (g.grade like any($5) or c.derived like any($5))
        order by c.pos limit ${PAGE_ROWS}
      ) c limit ${PAGE_ROWS}`;
    for (let keys = runs.map(runKey), after = -1; keys.length > 0;) {
      const values = [this.moment.view, numbers(keys), this.moment.seq, after, patterns];
      const rows = await this.sql.query<ClaimRow & { at: number }>(text, values);
      yield rows.flatMap(({ id, grade, derived }) => {
        const edgeTo = (witness: string | undefined, relation?: Relation): Edge[] =>
          witness !== undefined && witnesses.has(witness)
            ? [{ dependent: ref.event(id), source: ref.event(witness), relation: relation ?? witnesses.get(witness)! }]
            : [];
        return witnessesOf(JSON.parse(grade) as Grade)
          .flatMap((witness) => edgeTo(witness))
          .concat(derived === null ? [] : edgeTo((JSON.parse(derived) as DerivedClaim).derivedFrom, 'derived_from'));
      });
      const last = rows[PAGE_ROWS - 1];
      if (!last) return;
      [keys, after] = [keys.slice(last.at - 1), last.pos];
    }
  }

  /** The runs that have looked any of these refs up. */
  private async *watching(refs: string[]): AsyncGenerator<string[]> {
    const text = `select ref, run_hash, run from watches where view = $1 and ref = any($2) and (ref, run_hash) > ($3, $4)
      order by ref, run_hash limit ${PAGE_ROWS}`;
    for (let after = ['', '']; refs.length > 0;) {
      const rows = await this.sql.query<Record<'ref' | 'run_hash' | 'run', string>>(text, [
        this.moment.view,
        refs,
        ...after,
      ]);
      yield rows.map(({ run }) => JSON.parse(run) as string);
      const last = rows[PAGE_ROWS - 1];
      if (!last) return;
      after = [last.ref, last.run_hash];
    }
  }

  private async versionsOf(control: string): Promise<Version[]> {
    if (!this.versions.has(control)) {
      const ledger = new Ledger(this.sql, this.moment.ws);
      const entries = await collect(
        ledger.referring<'definition'>([ref.definition('control', control)], this.moment.seq + 1),
      );
      this.versions.set(
        control,
        entries.map(({ id, seq, event }) => ({ id, seq, version: event.version })),
      );
    }
    return this.versions.get(control)!;
  }
}
