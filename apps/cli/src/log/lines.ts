import { LIMITS } from '@readback/contracts';
import type { Input } from '../input/open-input';
import { decode, FileFault } from '../input/text';

const LINE_FEED = 0x0a;
/** Room for the largest entry, even as the string of a receipt with every character escaped. */
const MAX_LINE_BYTES = 16 * LIMITS.eventBytes;

export interface Line {
  number: number;
  /** Without a BOM or white space at its ends. */
  text: string;
}

/** The lines that are not blank, some at a time. Throws a FileFault at one that is not UTF-8. */
export async function* readLines({ name, chunks }: Input): AsyncGenerator<Line[]> {
  let [rest, number]: [Buffer, number] = [Buffer.alloc(0), 0];
  const lineOf = (bytes: Buffer): Line[] => {
    const text = decode(bytes, name, ++number).trim();
    return text === '' ? [] : [{ number, text }];
  };
  for await (const chunk of chunks) {
    const bytes = Buffer.concat([rest, chunk]);
    const lines: Line[] = [];
    let start = 0;
    for (let end; (end = bytes.indexOf(LINE_FEED, start)) >= 0; start = end + 1)
      lines.push(...lineOf(bytes.subarray(start, end)));
    rest = bytes.subarray(start);
    if (rest.length > MAX_LINE_BYTES) throw new FileFault(name, number + 1, 'this line is longer than any entry');
    if (lines.length > 0) yield lines;
  }
  const last = lineOf(rest);
  if (last.length > 0) yield last;
}

/** The text of a file that holds one small thing, with a line feed after each line. */
export async function smallText(pages: AsyncIterable<Line[]>, name: string, first: Line[] = []): Promise<string> {
  const textOf = (lines: Line[]) => lines.map(({ text }) => `${text}\n`).join('');
  let text = textOf(first);
  for await (const lines of pages) {
    text += textOf(lines);
    if (text.length > MAX_LINE_BYTES)
      throw new FileFault(name, 1, 'too long for a receipt, and no header of an export is first');
  }
  return text;
}
