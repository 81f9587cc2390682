import { authorityOf, gistOf, type GraphNode, isoTime } from '@readback/contracts';
import { eventIdOf, type Grade, type Recorded, ref, refsOf, runOf, witnessesOf } from '@readback/domain';
import type { Sql } from '@readback/platform';
import { CLAIM_COLUMNS, type ClaimRow, gradeAsOf } from '../claims/list-statement';
import { hrefOf } from '../claims/present';
import { Ledger } from '../ledger/ledger';
import { ENTRY_COLUMNS, entryAt } from '../ledger/rows';
import { idKey, numbers } from '../schema/keys';
import type { Moment } from '../moments/moment';
import type { DerivedClaim } from '../views/store-changes';
import { hashOf } from './store-links';

const LABEL_CHARACTERS = 120;

/** What a walk keeps of a node: little, however large its event. */
export interface Node {
  shown: Omit<GraphNode, 'depth'>;
  /** The run whose claims it can be a witness for. */
  run?: string;
  /** Of an ack: the ref by which runs watch it. */
  watchedAs?: string;
  defines?: { id: string; version: number };
  claim?: { pos: number; witnesses: string[]; control: Grade['control']; derivedFrom?: string };
}

export type MayRead = (entry: Recorded) => Promise<boolean>;

function labelOf(entry: Recorded): string {
  // Spreading copies, so the label does not keep a large text alive.
  const characters = [...gistOf(entry.event).slice(0, 2 * LABEL_CHARACTERS + 1)];
  if (characters.length > LABEL_CHARACTERS) characters.splice(LABEL_CHARACTERS - 1, Infinity, '…');
  return characters.join('').replace(/\s+/g, ' ');
}

function nodeOf(entry: Recorded, readable: boolean): Node {
  const { id, seq, event, publisher } = entry;
  const isArtifact = event.type === 'artifact';
  return {
    shown: {
      id: isArtifact ? event.sha256 : id,
      kind: isArtifact || event.type === 'claim' ? event.type : 'event',
      type: event.type,
      seq,
      recorded_at: isoTime(entry.recordedAt),
      authority: authorityOf(entry.role),
      ...(readable
        ? {
            label: labelOf(entry),
            publisher,
            run: event.run,
            event: isArtifact ? id : undefined,
            href: isArtifact ? `/v1/artifacts/${event.sha256}` : hrefOf(id),
          }
        : { label: event.type, withheld: true }),
    },
    run: runOf(entry),
    watchedAs: event.type === 'ack' ? refsOf(entry)[0] : undefined,
    defines:
      event.type === 'definition' && event.kind === 'control' ? { id: event.id, version: event.version } : undefined,
  };
}

/** The nodes of one walk by their refs, each read once. */
export class Nodes {
  private readonly known = new Map<string, Node>();
  private readonly ledger: Ledger;

  constructor(
    private readonly sql: Sql,
    private readonly moment: Moment,
    private readonly mayRead: MayRead,
  ) {
    this.ledger = new Ledger(sql, moment.ws);
  }

  /** A node that was loaded. */
  get(name: string): Node {
    return this.known.get(name)!;
  }

  async load(refs: Iterable<string>): Promise<void> {
    const wanted = new Set([...refs].filter((name) => !this.known.has(name)));
    const ids = new Set([...wanted].flatMap((name) => eventIdOf(name) ?? []));
    await this.loadEvents(ids);
    await this.loadClaims([...ids].filter((id) => (this.known.get(ref.event(id))?.shown.kind ?? 'claim') === 'claim'));
    await this.loadArtifacts([...wanted].filter((name) => eventIdOf(name) === undefined));
    for (const name of wanted) {
      if (!this.known.has(name))
        this.known.set(name, { shown: { id: hashOf(name), kind: 'missing', label: 'not in the ledger' } });
    }
  }

  private async loadEvents(ids: Set<string>): Promise<void> {
    if (ids.size === 0) return;
    const text = `select ${ENTRY_COLUMNS} from unnest($2::bigint[]) k, lateral (select * from entries where id_key = k offset 0) e
      where e.ws = $1 and e.seq <= $3`;
    for await (const entries of this.ledger.select(text, [numbers([...ids].map(idKey)), this.moment.seq])) {
      for (const entry of entries)
        if (ids.has(entry.id)) this.known.set(ref.event(entry.id), nodeOf(entry, await this.mayRead(entry)));
    }
  }

  /** Adds their grades to published claims, and makes the nodes of derived ones. */
  private async loadClaims(ids: string[]): Promise<void> {
    if (ids.length === 0) return;
    const rows = await this.sql.query<ClaimRow & { first_seq: number; first_at: number }>(
      `select ${CLAIM_COLUMNS}, first.seq as first_seq, first.recorded_at as first_at
       from unnest($2::bigint[]) k, lateral (select * from claims where id_key = k offset 0) c, ${gradeAsOf('$3')},
       lateral (select seq, recorded_at from grades where view = c.view and pos = c.pos order by seq limit 1) first
       where c.view = $1`,
      [this.moment.view, numbers(ids.map(idKey)), this.moment.seq],
    );
    for (const { id, pos, first_seq: seq, first_at: recordedAt, ...row } of rows) {
      const derived = row.derived === null ? undefined : (JSON.parse(row.derived) as DerivedClaim);
      const node = derived ? nodeOf({ ...derived, id, seq, recordedAt }, true) : this.known.get(ref.event(id));
      if (!node) continue;
      const grade = JSON.parse(row.grade) as Grade;
      Object.assign(node.shown, { status: grade.status, level: grade.level, href: `/v1/claims/${id}` });
      node.claim = { pos, witnesses: witnessesOf(grade), control: grade.control, derivedFrom: derived?.derivedFrom };
      this.known.set(ref.event(id), node);
    }
  }

  /** Of several uploads, an artifact shows the one that grading takes: the first observed, else the first. */
  private async loadArtifacts(refs: string[]): Promise<void> {
    if (refs.length === 0) return;
    const text = `select ${ENTRY_COLUMNS} from unnest($2::text[]) name, lateral (
      select e.* from refs r, ${entryAt('$1', 'r.seq')} where r.ws = $1 and r.ref = name and r.seq <= $3
      order by e.role = 'agent', e.seq limit 1
    ) e`;
    for await (const entries of this.ledger.select<'artifact'>(text, [refs, this.moment.seq])) {
      for (const entry of entries)
        this.known.set(ref.artifact(entry.event.sha256), nodeOf(entry, await this.mayRead(entry)));
    }
  }
}
