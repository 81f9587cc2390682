import { Inject, Injectable } from '@nestjs/common';
import type { JsonObject } from '@readback/contracts';
import type { ObjectStore } from '@readback/platform';
import { canonical, sha256 } from '@readback/proof';
import { promisify } from 'node:util';
import { brotliCompress, brotliDecompress, constants } from 'node:zlib';
import { Installation } from '../config/installation';
import { OBJECTS } from '../storage';
import { Damage } from './damage';

/** One seal: what a workspace's log gained since the seal before. Files are named by the SHA-256 of their bytes. */
export interface Manifest {
  format: typeof FORMAT;
  workspace: string;
  /** Dense, from 0. */
  number: number;
  sealed_at: string;
  /** How many entries and aliases the log has, with those of earlier seals. */
  size: number;
  aliases: number;
  checkpoint: string;
  /** The floor on the `recorded_at` of later entries, and the place in the stream that they come from. */
  watermark: number;
  bookmark?: JsonObject;
  segments: { leaves: string; bodies: string }[];
  alias_files: string[];
}

type Place = Pick<Manifest, 'workspace' | 'number'>;
type Kind = 'leaves' | 'bodies' | 'aliases';

const FORMAT = 'readback-seal-1';
const MANIFEST_KEY = /^([^/]+)\/log\/\d+\/(\d+)\.json$/;
const LINE_FEED = 0x0a;
// At this quality Brotli takes half of gzip's least time, and gives smaller files.
const ZLIB = { params: { [constants.BROTLI_PARAM_QUALITY]: 1 }, chunkSize: 1024 * 1024 };
const [compress, inflate] = [promisify(brotliCompress), promisify(brotliDecompress)];

/** A thousand seals share a folder. */
function stemOf({ workspace, number }: Place): string {
  const digits = String(number).padStart(12, '0');
  return `${workspace}/log/${digits.slice(0, -3)}/${digits}`;
}

const fileKey = (place: Place, kind: Kind, hash: string) => `${stemOf(place)}.${hash}.${kind}.br`;

/** The seals in the object store. Whoever creates a manifest has made that seal, and its files are there before it. */
@Injectable()
export class Archive {
  constructor(
    @Inject(OBJECTS) private readonly objects: ObjectStore,
    private readonly installation: Installation,
  ) {}

  /** Each workspace that has a seal, with the number of its last. Lists the whole store. */
  async lastSeals(prefix = ''): Promise<Map<string, number>> {
    const last = new Map<string, number>();
    for await (const key of this.objects.list(prefix)) {
      const [, workspace, number] = MANIFEST_KEY.exec(key) ?? [];
      if (workspace) last.set(workspace, Number(number));
    }
    return last;
  }

  /** A workspace's last seal. `likely` is the number of one that is thought to be there. */
  async latest(workspace: string, likely?: number): Promise<Manifest | undefined> {
    const numbered = async (number?: number) =>
      number === undefined ? undefined : this.manifest({ workspace, number });
    let last = (await numbered(likely)) ?? (await numbered((await this.lastSeals(`${workspace}/log/`)).get(workspace)));
    for (let next; last && (next = await numbered(last.number + 1));) last = next;
    return last;
  }

  /** Gives the file's hash. */
  async putLines(place: Place, kind: Kind, lines: string[]): Promise<string> {
    const bytes = await compress(`${lines.join('\n')}\n`, ZLIB);
    const hash = sha256(bytes);
    await this.objects.create(fileKey(place, kind, hash), bytes);
    return hash;
  }

  async lines(place: Place, kind: Kind, hash: string): Promise<string[]> {
    const key = fileKey(place, kind, hash);
    const bytes = await this.objects.get(key);
    if (!bytes || sha256(bytes) !== hash)
      throw new Damage('archive', `the archive's ${key} ${bytes ? 'does not match its hash' : 'is missing'}`);
    // Line by line, since a part of a string keeps the whole of it in memory.
    const [text, lines] = [await inflate(bytes, ZLIB), new Array<string>()];
    for (let start = 0, end; (end = text.indexOf(LINE_FEED, start)) >= 0; start = end + 1)
      lines.push(text.toString('utf8', start, end));
    return lines;
  }

  /** False if that seal was made already. */
  putManifest(manifest: Omit<Manifest, 'format'>): Promise<boolean> {
    const text = canonical({ ...manifest, format: FORMAT });
    return this.objects.create(`${stemOf(manifest)}.json`, Buffer.from(this.withMac(text)));
  }

  async manifest(place: Place): Promise<Manifest | undefined> {
    const key = `${stemOf(place)}.json`;
    const stored = (await this.objects.get(key))?.toString();
    if (stored === undefined) return undefined;
    const text = stored.slice(stored.indexOf('"seal":') + '"seal":'.length, -'}\n'.length);
    if (stored !== this.withMac(text))
      throw new Damage('archive', `the archive's ${key} was changed, or written under another READBACK_SECRET`);
    const manifest = JSON.parse(text) as Manifest;
    if (manifest.format !== FORMAT) throw new Damage('archive', `the archive's ${key} needs a newer Readback`);
    if (stemOf(manifest) !== stemOf(place))
      throw new Damage('archive', `the archive's ${key} is a copy of another seal`);
    return manifest;
  }

  /** A checkpoint covers the entries alone. The MAC covers the rest that a restore relies on. */
  private withMac(text: string): string {
    return `{"mac":"${this.installation.mac('archive manifest', text)}","seal":${text}}\n`;
  }
}
