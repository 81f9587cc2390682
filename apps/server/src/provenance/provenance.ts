import { Injectable } from '@nestjs/common';
import { type Graph, type provenanceRoutes, type QueryOf, ReadbackError } from '@readback/contracts';
import { type Edge, type Publisher, ref, type Terrain, walk } from '@readback/domain';
import { Database } from '@readback/platform';
import { Ledger } from '../ledger/ledger';
import { Trail } from '../trail/trail';
import { Projector } from '../projector/projector';
import type { Moment } from '../moments/moment';
import { GradeEdges } from './grade-edges';
import { type MayRead, Nodes } from './nodes';
import { type StatedEdge, StatedEdges } from './stated-edges';
import { hashOf, storeLinks } from './store-links';

type Query = QueryOf<typeof provenanceRoutes.get>;
type Found = Edge & Partial<StatedEdge>;

const EDGES_PER_NODE = 5;
const FEWEST_EDGES = 1_000;
const MAX_READS = 1_000;

async function rootOf(nodes: Nodes, id: string): Promise<string> {
  for (const name of /^[0-9a-f]{64}$/.test(id) ? [ref.event(id), ref.artifact(id)] : []) {
    await nodes.load([name]);
    const { shown } = nodes.get(name);
    if (shown.kind !== 'missing') return shown.kind === 'artifact' ? ref.artifact(shown.id) : name;
  }
  throw new ReadbackError('not_found', 'no event, claim or artifact has this id');
}

/** Each edge once, as it was first stated: an artifact can be uploaded, and cited, under several names. */
function distinct(edges: Found[]): Found[] {
  const seen = new Set<string>();
  return edges.filter(({ dependent, source, relation }) => seen.size < seen.add(dependent + source + relation).size);
}

@Injectable()
export class Provenance {
  constructor(
    private readonly database: Database,
    private readonly trail: Trail,
    projector: Projector,
  ) {
    projector.add((transaction, { view, entries }) => storeLinks(transaction, view, entries));
  }

  async around(reader: Publisher, moment: Moment, id: string, { direction, depth, limit }: Query): Promise<Graph> {
    const mayRead: MayRead = async (entry) => entry.event.type === 'claim' || this.trail.mayRead(reader, moment, entry);
    const nodes = new Nodes(this.database, moment, mayRead);
    const stated = new StatedEdges(this.database, moment, direction);
    const graded = new GradeEdges(this.database, moment, nodes);
    const terrain: Terrain<Found> = {
      beyond: (refs, most) => stated.beyond(refs, most),
      leaving: async (refs, most) => {
        const [links] = await Promise.all([stated.leaving(refs, most + 1), nodes.load(refs)]);
        const held = await graded[direction](refs, most + 1);
        const visible = reader.role === 'agent' ? await this.readable(moment, links, mayRead) : links;
        return { edges: distinct([...held, ...visible]), cut: Math.max(links.length, held.length) > most };
      },
    };

    const root = await rootOf(nodes, id);
    const bounds = {
      depth: depth ?? Infinity,
      nodes: limit,
      edges: Math.max(FEWEST_EDGES, EDGES_PER_NODE * limit),
      reads: MAX_READS,
    };
    const { depths, edges, truncated } = await walk(terrain, root, direction, bounds);
    await nodes.load(depths.keys());
    const undated = edges.filter(({ seq }) => seq === undefined);
    (await graded.seqsOf(undated)).forEach((seq, at) => (undated[at]!.seq = seq));
    return {
      root: hashOf(root),
      direction,
      nodes: [...depths].map(([name, distance]) => ({ ...nodes.get(name).shown, depth: distance })),
      edges: edges.map(({ dependent, source, relation, seq }) => ({
        from: hashOf(dependent),
        to: hashOf(source),
        relation,
        seq: seq!,
      })),
      truncated,
      ...moment.completeness,
    };
  }

  /** What an entry cites is part of its content, so a link shows only to those who may read the entry that states it. */
  private async readable({ ws }: Moment, links: StatedEdge[], mayRead: MayRead): Promise<StatedEdge[]> {
    const allowed = new Set<number>();
    for await (const entries of new Ledger(this.database, ws).at([...new Set(links.map(({ seq }) => seq))])) {
      for (const entry of entries) if (await mayRead(entry)) allowed.add(entry.seq);
    }
    return links.filter(({ seq }) => allowed.has(seq));
  }
}
