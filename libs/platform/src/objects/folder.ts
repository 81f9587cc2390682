import { randomUUID } from 'node:crypto';
import { access, constants, link, mkdir, open, readdir, rm, stat } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { syncFolder } from '../sync-folder';
import { ignoring } from '../system-error';
import type { Committed, Draft, ObjectBackend } from './backend';

/** A draft that nothing has been added to for this long was left by a killed process. */
const ABANDONED_MS = 60 * 60_000;

// Keys are case-sensitive and many file systems are not, so `Acme` is kept as `+acme`.
const fileName = (key: string) => key.replace(/[A-Z]/g, (letter) => `+${letter.toLowerCase()}`);
const keyName = (file: string) => file.replace(/\+[a-z]/g, (pair) => pair.slice(1).toUpperCase());

export class FolderBackend implements ObjectBackend {
  private readonly root: string;
  private readonly drafts: string;

  constructor(root: string) {
    this.root = resolve(root);
    this.drafts = join(this.root, '.drafts');
  }

  async check(): Promise<void> {
    await mkdir(this.drafts, { recursive: true, mode: 0o700 });
    await access(this.drafts, constants.W_OK);
    for (const name of await readdir(this.drafts)) {
      const draft = await stat(join(this.drafts, name)).catch(ignoring('ENOENT'));
      if (draft && Date.now() - draft.mtimeMs > ABANDONED_MS) await rm(join(this.drafts, name), { force: true });
    }
  }

  async draft(): Promise<Draft> {
    await this.check();
    const path = join(this.drafts, randomUUID());
    const file = await open(path, 'wx', 0o600);
    return {
      file,
      commit: async (key) => {
        await file.sync();
        return this.place(path, join(this.root, fileName(key)));
      },
      discard: () => file.close().finally(() => rm(path, { force: true })),
    };
  }

  async open(key: string) {
    const file = await open(join(this.root, fileName(key))).catch(ignoring('ENOENT', 'ENOTDIR'));
    if (!file) return undefined;
    const stats = await file.stat();
    if (stats.isFile()) return { size: stats.size, body: file.createReadStream() };
    await file.close();
    return undefined;
  }

  list(prefix: string, after: string): AsyncIterable<string> {
    return this.walk(prefix.slice(0, prefix.lastIndexOf('/') + 1), prefix, after);
  }

  close(): void {}

  /** A hard link, unlike a rename, never replaces a file. */
  private async place(draft: string, path: string): Promise<Committed> {
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    const created = (await link(draft, path).then(() => true, ignoring('EEXIST'))) ?? false;
    // Also when the key was taken: the writer that took it may not have come this far.
    for (let below = path; below !== dirname(this.root); below = dirname(below)) await syncFolder(dirname(below));
    return { created, versionId: null };
  }

  private async *walk(folder: string, prefix: string, after: string): AsyncIterable<string> {
    const path = join(this.root, fileName(folder));
    const entries = (await readdir(path, { withFileTypes: true }).catch(ignoring('ENOENT', 'ENOTDIR'))) ?? [];
    const keys = entries
      .filter(({ name }) => !name.startsWith('.'))
      .map((entry) => `${folder}${keyName(entry.name)}${entry.isDirectory() ? '/' : ''}`)
      .filter((key) => key.startsWith(prefix));
    for (const key of keys.sort()) {
      if (key.endsWith('/')) yield* this.walk(key, prefix, after);
      else if (key > after) yield key;
    }
  }
}
