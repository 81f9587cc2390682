import type { Direction, Edge } from '@readback/domain';
import type { Sql } from '@readback/platform';
import { numbers } from '../schema/keys';
import type { Moment } from '../moments/moment';
import { refKey } from './store-links';

export interface StatedEdge extends Edge {
  seq: number;
}

type End = 'dependent' | 'source';

// A limit that the planner cannot see makes it take the index, which starts at once, even where one hub fills the table.
const IN_ORDER = 'limit (select $5::integer)';

/** The links of a view with a given end, as of a seq. `$1` is the view, `$2` the seq and `$5` the limit. */
const linksAt = (end: End, ref: string, key: string, isUpload: boolean) =>
  `select * from links where view = $1 and ${end}_key = ${key} and ${end} = ${ref} and seq <= $2
   and relation ${isUpload ? "= 'upload' order by seq" : `<> 'upload' order by seq, relation, source ${IN_ORDER}`}`;

// An artifact also goes by the ids of its uploads, so each direction looks through those.
const LEAVING: Record<Direction, string> = {
  sources: `select l.dependent, coalesce(upload.source, l.source) as source, l.relation, l.seq
    from unnest($3::text[], $4::bigint[]) n (ref, key)
    cross join lateral (${linksAt('dependent', 'n.ref', 'n.key', false)}) l
    left join lateral (${linksAt('dependent', 'l.source', 'l.source_key', true)} limit 1) upload on true limit $5`,
  dependents: `select l.dependent, n.ref as source, l.relation, l.seq from unnest($3::text[], $4::bigint[]) n (ref, key),
    lateral (
      select n.ref, n.key union all
      select dependent, dependent_key from (${linksAt('source', 'n.ref', 'n.key', true)}) upload where n.ref like 'artifact:%'
    ) alias (ref, key),
    lateral (${linksAt('source', 'alias.ref', 'alias.key', false)}) l limit $5`,
};

/** Reads the edges that events state: `cites`, `supersedes`, `answers` and an artifact's `derived_from`. */
export class StatedEdges {
  constructor(
    private readonly sql: Sql,
    private readonly moment: Moment,
    private readonly direction: Direction,
  ) {}

  /** The first `limit` edges that leave the nodes. */
  leaving(nodes: string[], limit: number): Promise<StatedEdge[]> {
    return this.query<StatedEdge>(LEAVING[this.direction], nodes, limit);
  }

  /** The nearest nodes that links lead to, in one statement however long the way. */
  async beyond(nodes: string[], limit: number): Promise<string[]> {
    const [near, far] = this.direction === 'sources' ? ['dependent', 'source'] : ['source', 'dependent'];
    // PostgreSQL stops the recursion once the limit is met.
    const text = `with recursive reached (ref, key) as (
        select ref collate "C", key from unnest($3::text[], $4::bigint[]) n (ref, key)
        union select l.* from reached, lateral (
          select ${far}, ${far}_key from links where view = $1 and ${near}_key = reached.key and seq <= $2 order by seq ${IN_ORDER}
        ) l
      ) select ref from reached limit $5`;
    return (await this.query<{ ref: string }>(text, nodes, nodes.length + limit)).map(({ ref }) => ref);
  }

  private query<Row>(text: string, nodes: string[], limit: number): Promise<Row[]> {
    return this.sql.query<Row>(text, [this.moment.view, this.moment.seq, nodes, numbers(nodes.map(refKey)), limit]);
  }
}
