import { Injectable } from '@nestjs/common';
import { Frontier, leafHash, sha256 } from '@readback/proof';
import { Archive, type Manifest } from './archive';
import { Damage } from './damage';
import { LogKeys } from './log-keys';
import type { Alias } from './stored-log';

export interface Archived {
  seq: number;
  id: string;
  recordedAt: number;
  /** The text whose hash is the id. */
  body: string;
}

/** A seal comes after its entries and aliases. */
export type Piece = { entries: Archived[] } | { aliases: Alias[] } | { seal: Manifest };
type Fetched = { leaves: string[]; bodies: string[] } | Exclude<Piece, { entries: unknown }>;
type Task<T> = () => Promise<T>;

const MANIFESTS_AHEAD = 16;
const FILES_AHEAD = 6;

/** The tasks' results in order, with some started early. A failure comes in its turn. */
async function* ahead<T>(tasks: AsyncIterable<Task<T>> | Iterable<Task<T>>, count: number): AsyncGenerator<T> {
  const started: Promise<T>[] = [];
  for await (const task of tasks) {
    const result = task();
    result.catch(() => {});
    if (started.push(result) > count) yield await started.shift()!;
  }
  for (const result of started) yield await result;
}

/** Reads a workspace's archive from its start, and checks every body against its leaf and every root against its checkpoint. */
@Injectable()
export class ArchiveReader {
  constructor(
    private readonly archive: Archive,
    private readonly keys: LogKeys,
  ) {}

  /** Up to the seal with the number `last`. Damage is thrown with the first seq that the archive fails to give. */
  async *read(workspace: string, last: number): AsyncGenerator<Piece> {
    const tree = new Frontier();
    try {
      for await (const fetched of ahead(this.fetches(workspace, last), FILES_AHEAD)) {
        if ('seal' in fetched) this.checkSeal(fetched.seal, tree);
        yield 'leaves' in fetched ? { entries: this.entriesOf(fetched, tree) } : fetched;
      }
    } catch (error) {
      throw error instanceof Damage ? new Damage('archive', error.message, tree.size) : error;
    }
  }

  private entriesOf({ leaves, bodies }: { leaves: string[]; bodies: string[] }, tree: Frontier): Archived[] {
    return leaves.map((leaf, at) => {
      const { seq, id, recorded_at } = JSON.parse(leaf) as { seq: number; id: string; recorded_at: string };
      const body = bodies[at] ?? '';
      if (seq !== tree.size || sha256(body) !== id) throw new Damage('archive', `the archive lacks seq ${tree.size}`);
      tree.append(leafHash(leaf));
      return { seq, id, recordedAt: Date.parse(recorded_at), body };
    });
  }

  private checkSeal({ workspace, number, checkpoint }: Manifest, tree: Frontier): void {
    const { size, root } = this.keys.open(workspace, checkpoint);
    if (size !== tree.size || root !== tree.root())
      throw new Damage('archive', `the archive's entries do not give the root of seal ${number} of ${workspace}`);
  }

  private *manifests(workspace: string, last: number): Generator<Task<Manifest>> {
    for (let number = 0; number <= last; number++) {
      yield async () => {
        const manifest = await this.archive.manifest({ workspace, number });
        if (manifest) return manifest;
        throw new Damage('archive', `seal ${number} of ${workspace} is missing from the archive`);
      };
    }
  }

  private async *fetches(workspace: string, last: number): AsyncGenerator<Task<Fetched>> {
    const { archive } = this;
    try {
      for await (const seal of ahead(this.manifests(workspace, last), MANIFESTS_AHEAD)) {
        for (const hashes of seal.segments) {
          yield async () => {
            const reads = [
              archive.lines(seal, 'leaves', hashes.leaves),
              archive.lines(seal, 'bodies', hashes.bodies),
            ] as const;
            const [leaves, bodies] = await Promise.all(reads);
            return { leaves, bodies };
          };
        }
        for (const hash of seal.alias_files)
          yield async () => ({
            aliases: (await archive.lines(seal, 'aliases', hash)).map((line) => JSON.parse(line) as Alias),
          });
        yield () => Promise.resolve({ seal });
      }
    } catch (error) {
      yield () => Promise.reject(error as Error);
    }
  }
}
