import { setImmediate } from 'node:timers/promises';
import type { Needle } from './finder';
import { type Search, searchText } from './search-text';

type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

const HEAD_BYTES = 8;
/** The most that is searched in one turn of the event loop. */
const PIECE_BYTES = 64 * 1024;
/** These may be all ASCII, yet do not hold their words as text. */
const DOCUMENT = /^(%PDF-|%!PS|\{\\rtf)/;
const BYTE_ORDER_MARKS: Partial<Record<string, string>> = { fffe: 'utf-16le', feff: 'utf-16be' };

class NoText extends Error {}

/** The same bytes in pieces of bounded size, of which the first holds the head. */
async function* piecesOf(chunks: Chunks): AsyncGenerator<Buffer> {
  let head: Buffer | undefined = Buffer.alloc(0);
  for await (const chunk of chunks) {
    const bytes: Buffer = head
      ? Buffer.concat([head, chunk])
      : Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
    head = head && bytes.length < HEAD_BYTES ? bytes : undefined;
    for (let at = 0; !head && at < bytes.length; at += PIECE_BYTES) yield bytes.subarray(at, at + PIECE_BYTES);
  }
  if (head) yield head;
}

/** UTF-8, or UTF-16 with its BOM. Says that bytes are no text only after the last, since damage can look the same. */
async function* textOf(chunks: Chunks): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let isText = true;
  for await (const bytes of piecesOf(chunks)) {
    if (!decoder) isText = !DOCUMENT.test(bytes.toString('latin1', 0, HEAD_BYTES));
    decoder ??= new TextDecoder(BYTE_ORDER_MARKS[bytes.toString('hex', 0, 2)]);
    const text: string = isText ? decoder.decode(bytes, { stream: true }) : '';
    isText &&= !text.includes('\0');
    yield text;
    await setImmediate();
  }
  if (!isText) throw new NoText();
  yield decoder!.decode();
}

/** Looks in a file, in bounded memory. A failure of its stream is thrown, whatever was found before. */
export const searchBytes = (open: () => Chunks, needle: Needle): Promise<Search> =>
  searchText(() => textOf(open()), needle).catch((error: unknown) => {
    if (error instanceof NoText)
      return { doubt: 'the source is no text: upload its text as an artifact, and cite that' };
    throw error;
  });
