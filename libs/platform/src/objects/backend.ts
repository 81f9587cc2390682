import type { FileHandle } from 'node:fs/promises';
import type { Readable } from 'node:stream';

export interface Digest {
  /** In hex. */
  sha256: string;
  size: number;
}

export interface Committed {
  /** False if the key was taken; nothing was written then. */
  created: boolean;
  /** Of the object that now has the key. Null where the store keeps no versions. */
  versionId: string | null;
}

/** A local file that collects an object until its hash, and so its key, is known. */
export interface Draft {
  file: FileHandle;
  /** Stores the file whole and durably, unless the key is taken. */
  commit(key: string, digest: Digest): Promise<Committed>;
  /** Frees the file, committed or not. */
  discard(): Promise<void>;
}

/** What a folder and S3 each supply. Keys are already valid, and hashes are checked above. */
export interface ObjectBackend {
  check(): Promise<void>;
  draft(): Promise<Draft>;
  open(key: string, versionId: string | null): Promise<{ body: Readable; size: number } | undefined>;
  list(prefix: string, after: string): AsyncIterable<string>;
  close(): void;
}
