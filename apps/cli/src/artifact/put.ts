import { createReadStream } from 'node:fs';
import { basename } from 'node:path';
import { Readable } from 'node:stream';
import { LIMITS } from '@readback/contracts';
import type { Readback, UploadOptions } from '@readback/sdk';
import { connect } from '../connect';
import { openInput } from '../input/open-input';
import { type JsonOption, queryOf } from '../options';
import { counted, print, printJson, warn } from '../output/terminal';

export interface PutOptions extends JsonOption {
  name?: string;
}

/** Uploads a file, or stdin for `-`. A retry reads a file again; a pipe has one attempt. */
export async function uploadFile({ artifacts }: Readback, path: string, options: UploadOptions) {
  const { name, size, chunks } = await openInput(path);
  let unread: Readable | undefined = Readable.from(chunks);
  if (size === undefined) return artifacts.put(unread, options);
  if (size > LIMITS.artifactBytes)
    throw new Error(`${name} is too large: an artifact may have at most ${LIMITS.artifactBytes / 2 ** 30} GiB`);
  const open = () => {
    const stream = unread ?? createReadStream(path);
    unread = undefined;
    return stream;
  };
  return artifacts.put(open, { ...options, size });
}

export async function putArtifact(path: string, { json, ...given }: PutOptions): Promise<void> {
  const name = given.name ?? (path === '-' ? undefined : basename(path));
  const artifact = await uploadFile(connect(), path, queryOf({ ...given, name }));
  if (json) return printJson(artifact);
  print(artifact.sha256);
  const version = artifact.name === undefined ? '' : ` as ${artifact.name}, version ${artifact.version}`;
  warn(`${artifact.duplicate ? 'Already stored' : 'Stored'}${version}: ${counted(artifact.size, 'byte')}.`);
}
