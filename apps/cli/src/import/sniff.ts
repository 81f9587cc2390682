import { Readable } from 'node:stream';
import type { Input } from '../input/open-input';

/** Whether an input starts as XML does, and the same input, still unread. */
export async function sniff(input: Input): Promise<{ isXml: boolean; input: Input }> {
  const rest = Readable.from(input.chunks, { highWaterMark: 1 })[
    Symbol.asyncIterator
  ]() as AsyncIterableIterator<Buffer>;
  const head: Buffer[] = [];
  let first: string | undefined;
  while (first === undefined) {
    const next = await rest.next();
    if (next.done) break;
    head.push(next.value);
    // The three bytes of a BOM count as blanks.
    first = /[^\s\xef\xbb\xbf]/.exec(next.value.toString('latin1'))?.[0];
  }
  async function* chunks() {
    yield* head;
    yield* rest;
  }
  return { isXml: first === '<', input: { ...input, chunks: chunks() } };
}
