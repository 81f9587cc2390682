import { Injectable } from '@nestjs/common';
import { isoTime, ReadbackError } from '@readback/contracts';
import type { Head } from '@readback/domain';
import { Database, mapInSlices, type Transaction } from '@readback/platform';
import { canonical, Frontier, leafHash } from '@readback/proof';
import { setTimeout } from 'node:timers/promises';
import pLimit from 'p-limit';
import { aliasCount } from '../ledger/append';
import { Stream } from '../stream/stream';
import { Archive, type Manifest } from './archive';
import { Damage } from './damage';
import { bodyOf, leafOf } from './leaves';
import { LogKeys } from './log-keys';
import { isSame, latestSeal, rememberSeal, type Seal, sealOf } from './seals';
import { StoredLog } from './stored-log';

export interface Named {
  workspace: string;
  ws: number;
}

type End = Head & Pick<Manifest, 'aliases' | 'bookmark'>;

/** Each seal under way holds one of the write path's connections. */
const CONCURRENT_SEALS = 2;
const SEAL_LOCK = 7413;
const TURN_POLL_MS = 25;
const TURN_WAIT_MS = 20_000;

/**
 * Moves entries into the archive and signs them. Any process may: the archive takes one manifest of each number,
 * and a checkpoint leaves this class only in a manifest that it took.
 */
@Injectable()
export class Sealer {
  private readonly limit = pLimit(CONCURRENT_SEALS);
  /** By workspace: the seal that runs or waits last, and the one that has not begun. */
  private readonly last = new Map<number, Promise<unknown>>();
  private readonly waiting = new Map<number, Promise<Seal>>();

  constructor(
    private readonly database: Database,
    private readonly stream: Stream,
    private readonly archive: Archive,
    private readonly keys: LogKeys,
  ) {}

  /** The latest seal, made now unless it holds the first `size` entries. */
  async covering(named: Named, size: number): Promise<Seal> {
    const seal = await latestSeal(this.database, named.ws);
    return seal && seal.size >= size ? seal : this.seal(named);
  }

  /** Seals all that was committed before the call. Calls that overlap share the work. */
  seal(named: Named): Promise<Seal> {
    const { ws } = named;
    const shared = this.waiting.get(ws);
    if (shared) return shared;
    const begin = () => {
      this.waiting.delete(ws);
      return this.sealInTurn(named);
    };
    const next = (this.last.get(ws) ?? Promise.resolve()).then(() => this.limit(begin));
    const ended: Promise<unknown> = next
      .catch(() => {})
      .then(() => this.last.get(ws) === ended && this.last.delete(ws));
    this.waiting.set(ws, next);
    this.last.set(ws, ended);
    return next;
  }

  private async sealInTurn(named: Named): Promise<Seal> {
    for (
      const deadline = performance.now() + TURN_WAIT_MS;
      performance.now() < deadline;
      await setTimeout(TURN_POLL_MS)
    ) {
      const seal = await this.database.transaction((transaction) => this.trySeal(transaction, named));
      if (seal) return seal;
    }
    throw new ReadbackError('unavailable', 'another process is sealing this workspace; try again');
  }

  /** Undefined if another process is at it, or was first. */
  private async trySeal(snapshot: Transaction, { workspace, ws }: Named): Promise<Seal | undefined> {
    await snapshot.query('set transaction isolation level repeatable read');
    const [head] = await snapshot.query<End & { turn: boolean }>(
      `select pg_try_advisory_xact_lock(${SEAL_LOCK}, id) as turn, size, peaks, watermark, ${aliasCount('$1')} as aliases
       from workspaces where id = $1`,
      [ws],
    );
    if (!head?.turn) return undefined;
    const end = { ...head, bookmark: await this.stream.bookmark(snapshot, workspace) };
    const log = new StoredLog(snapshot, workspace, ws);
    const known = await latestSeal(snapshot, ws);
    const archived = await this.archive.latest(workspace, known?.number);
    const last = archived && sealOf(archived);
    // A sealer may have stopped before it told the database, or the store may have been lost or exchanged.
    if (!isSame(known, last)) {
      const present = new StoredLog(this.database, workspace, ws);
      for (const seal of [known, last]) if (seal) await this.agreeing(present, seal);
      if (last) return rememberSeal(this.database, ws, last).then(() => undefined);
    }
    const isNews = end.size !== last?.size || end.aliases !== last.aliases;
    if (!isNews && (!end.bookmark || canonical(end.bookmark) === last.bookmark)) return last;

    const manifest = await this.write(log, { workspace, number: (last?.number ?? -1) + 1 }, last, end);
    if (!(await this.archive.putManifest(manifest))) return undefined;
    await rememberSeal(this.database, ws, sealOf(manifest));
    return sealOf(manifest);
  }

  /** The stored tree at a seal's size, which must be the one that was signed. */
  async agreeing(log: StoredLog, { checkpoint }: Pick<Seal, 'checkpoint'>): Promise<Frontier> {
    const { size, root } = this.keys.open(log.workspace, checkpoint);
    const tree = await log.treeAt(size);
    if (tree.root() === root) return tree;
    throw new Damage('ledger', `the first ${size} entries are not those that were signed: run "readback audit"`);
  }

  private async write(log: StoredLog, place: Pick<Manifest, 'workspace' | 'number'>, last: Seal | undefined, end: End) {
    const { workspace } = place;
    const { size, aliases, watermark, bookmark } = end;
    const tree = last ? await this.agreeing(log, last) : new Frontier();
    const segments: Manifest['segments'] = [];
    for await (const entries of log.entries(tree.size, size)) {
      const leafLines = entries.map(leafOf);
      await mapInSlices(leafLines, (leaf) => tree.append(leafHash(leaf)));
      const bodyLines = entries.map((entry) => bodyOf(workspace, entry));
      const [leaves, bodies] = await Promise.all([
        this.archive.putLines(place, 'leaves', leafLines),
        this.archive.putLines(place, 'bodies', bodyLines),
      ]);
      segments.push({ leaves, bodies });
    }
    if (tree.size !== size || tree.peaks.join() !== end.peaks.join())
      throw new Damage('ledger', 'the entries do not give the root that was stored with them: run "readback audit"');
    const alias_files: string[] = [];
    let sealedAliases = last?.aliases ?? 0;
    for await (const page of log.aliases(sealedAliases, aliases)) {
      if (page.length > 0) alias_files.push(await this.archive.putLines(place, 'aliases', page.map(canonical)));
      sealedAliases += page.length;
    }
    if (sealedAliases !== aliases) throw new Damage('ledger', 'aliases are missing: run "readback audit"');

    const checkpoint = this.keys.sign(workspace, { size, root: tree.root() });
    const sealed_at = isoTime(Date.now());
    return { ...place, sealed_at, size, aliases, checkpoint, watermark, bookmark, segments, alias_files };
  }
}
