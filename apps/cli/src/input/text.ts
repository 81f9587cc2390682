import { isUtf8 } from 'node:buffer';
import type { Input } from './open-input';

/** Something wrong in a user's file, told as `name:line: what`. */
export class FileFault extends Error {
  constructor(file: string, line: number, what: string) {
    super(`${file}:${line}: ${what}`);
  }
}

const decoder = new TextDecoder();

/** The text of bytes that start at `firstLine` of a file, without a BOM. Refuses what is not UTF-8. */
export function decode(bytes: Buffer, file: string, firstLine = 1): string {
  if (isUtf8(bytes)) return decoder.decode(bytes);
  const lines = bytes.toString('latin1').split('\n');
  const bad = lines.findIndex((line) => !isUtf8(Buffer.from(line, 'latin1')));
  throw new FileFault(file, firstLine + bad, 'not valid UTF-8. Save the file as UTF-8');
}

/** The whole text of an input. One that is too long is refused before the rest of it is read. */
export async function readText({ name, chunks }: Input, maxBytes: number): Promise<string> {
  const parts: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    if ((size += chunk.length) > maxBytes) throw new Error(`${name} is past the limit of ${maxBytes / 2 ** 20} MiB`);
    parts.push(chunk);
  }
  return decode(Buffer.concat(parts), name);
}
