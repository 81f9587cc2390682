import type { Sequenced } from '@readback/domain';
import { mapInSlices, type Sql } from '@readback/platform';
import { Frontier, leafHash, nodeHash, sha256, type Span, subtreesOf, type TreeNode } from '@readback/proof';
import { LOWEST_STORED_LEVEL } from '../ledger/append';
import { entryAt } from '../ledger/rows';
import { numbers } from '../schema/keys';
import { Damage } from './damage';
import { bodyOf, leafOf, type RawEntry } from './leaves';

export type Alias = Sequenced['aliases'][number];
type Subtree = Omit<TreeNode, 'hash'>;

const PAGE_ROWS = 4_096;
const PAGE_BYTES = 8 * 1024 * 1024;
const PAGE_ALIASES = 16_384;

const missing = (seq: number) => new Damage('ledger', `seq ${seq} is missing from the database`, seq);

/** A workspace's log as the database has it. */
export class StoredLog {
  constructor(
    private readonly sql: Sql,
    readonly workspace: string,
    readonly ws: number,
  ) {}

  /** The entries from `from` up to `before`, in pages of bounded size. Throws at one that is missing or not its id's. */
  async *entries(from: number, before: number): AsyncGenerator<RawEntry[]> {
    while (from < before) {
      const page = await this.sql.query<RawEntry>(
        `select seq, recorded_at as "recordedAt", encode(id, 'hex') as id, publisher, role, event as text from (
           select *, sum(octet_length(event)) over (order by seq rows unbounded preceding) - octet_length(event) as bytes_before
           from entries where ws = $1 and seq >= $2 and seq < $3
         ) e where bytes_before < ${PAGE_BYTES} order by seq`,
        [this.ws, from, Math.min(from + PAGE_ROWS, before)],
      );
      const isSound = (entry: RawEntry, at: number) =>
        entry.seq === from + at && sha256(bodyOf(this.workspace, entry)) === entry.id;
      const bad = (await mapInSlices(page, isSound)).indexOf(false);
      const sound = bad < 0 ? page : page.slice(0, bad);
      if (sound.length > 0) yield sound;
      from += sound.length;
      if (page[bad]?.seq === from) throw new Damage('ledger', `seq ${from} does not hash to its id`, from);
      if (bad >= 0 || page.length === 0) throw missing(from);
    }
  }

  async *aliases(from: number, before: number): AsyncGenerator<Alias[]> {
    for (; from < before; from += PAGE_ALIASES) {
      yield await this.sql.query<Alias>(
        `select encode(id, 'hex') as id, seq from aliases where ws = $1 and number >= $2 and number < $3 order by number`,
        [this.ws, from, Math.min(from + PAGE_ALIASES, before)],
      );
    }
  }

  /** The hash of each node, with one statement. */
  async hashes(spans: Span[]): Promise<string[]> {
    const parts = spans.map(subtreesOf);
    const hashOf = await this.read(parts.flat());
    return parts.map((subtrees) => subtrees.map(hashOf).reduceRight((right, left) => nodeHash(left, right)));
  }

  /** The tree as it was at an earlier size. */
  async treeAt(size: number): Promise<Frontier> {
    const subtrees = subtreesOf({ start: 0, end: size });
    return new Frontier(size, subtrees.map(await this.read(subtrees)));
  }

  private async read(subtrees: Subtree[]): Promise<(subtree: Subtree) => string> {
    const stored = subtrees.filter(({ level }) => level >= LOWEST_STORED_LEVEL);
    const seqs = subtrees.flatMap(({ level, index }) =>
      level < LOWEST_STORED_LEVEL ? Array.from({ length: 2 ** level }, (_, at) => index * 2 ** level + at) : [],
    );
    const rows = await this.sql.query<TreeNode & { time: number }>(
      `select 0 as level, e.seq as index, encode(e.id, 'hex') as hash, e.recorded_at as time from unnest($2::bigint[]) s, ${entryAt('$1', 's')}
       union all select n.level, n.index, encode(t.hash, 'hex'), 0 from unnest($3::integer[], $4::bigint[]) n (level, index),
       lateral (select hash from tree_nodes where ws = $1 and level = n.level and index = n.index offset 0) t`,
      [this.ws, numbers(seqs), numbers(stored.map(({ level }) => level)), numbers(stored.map(({ index }) => index))],
    );
    const known = new Map(
      rows.map(({ level, index, hash, time }) => [
        `${level} ${index}`,
        level > 0 ? hash : leafHash(leafOf({ id: hash, recordedAt: time, seq: index })),
      ]),
    );
    const hashOf = ({ level, index }: Subtree): string => {
      const hash = known.get(`${level} ${index}`);
      if (hash) return hash;
      if (level === 0) throw missing(index);
      if (level >= LOWEST_STORED_LEVEL) throw new Damage('ledger', 'a node of the tree is missing', index * 2 ** level);
      return nodeHash(
        hashOf({ level: level - 1, index: 2 * index }),
        hashOf({ level: level - 1, index: 2 * index + 1 }),
      );
    };
    return hashOf;
  }
}
