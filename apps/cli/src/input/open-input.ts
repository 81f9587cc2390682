import { open } from 'node:fs/promises';
import { getSystemErrorMap } from 'node:util';

export interface Input {
  /** For messages: the path as it was given, or `stdin`. */
  name: string;
  /** In bytes; not known of a pipe. */
  size?: number;
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>;
}

const CHUNK_BYTES = 256 * 1024;

/** Opens a user's file, or stdin for `-`. */
export async function openInput(path: string): Promise<Input> {
  if (path === '-') return { name: 'stdin', chunks: process.stdin };
  const file = await open(path).catch((cause: NodeJS.ErrnoException) => {
    throw new Error(`cannot read ${path}: ${getSystemErrorMap().get(cause.errno ?? 0)?.[1] ?? cause.message}`, {
      cause,
    });
  });
  const stats = await file.stat();
  if (stats.isDirectory()) {
    await file.close();
    throw new Error(`cannot read ${path}: it is a folder`);
  }
  const size = stats.isFile() ? stats.size : undefined;
  return { name: path, size, chunks: file.createReadStream({ highWaterMark: CHUNK_BYTES }) };
}
