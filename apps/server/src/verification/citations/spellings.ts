import { decodeHTMLStrict } from 'entities/decode';

/** Undoes one layer of a text's spelling, piece by piece. Its output does not depend on where the pieces were cut. */
export type Decoder = (piece: string, isLast: boolean) => string;

/** Stands for a character that could not be decoded. */
export const UNREADABLE = '\ufffd';

const LONGEST_TAG = 256 * 1024;
const LONGEST_CODE = 40;

/** `unfinishedAt` tells where a construct may begin that the next piece completes, or -1. */
function decoder(unfinishedAt: (text: string) => number, decode: (text: string) => string): Decoder {
  let held = '';
  return (piece, isLast) => {
    const text = held + piece;
    const at = isLast ? -1 : unfinishedAt(text);
    held = at < 0 ? '' : text.slice(at);
    return decode(at < 0 ? text : text.slice(0, at));
  };
}

const lastWithin = (opener: string, longest: number) => (text: string) => {
  const from = Math.max(0, text.length - longest);
  return text.includes(opener, from) ? text.lastIndexOf(opener) : -1;
};

function unfinishedEscape(text: string): number {
  const at = lastWithin('\\', '\\u000'.length)(text);
  let first = at;
  while (text[first - 1] === '\\') first--;
  return (at - first) % 2 === 0 ? at : -1;
}

const ESCAPED: Partial<Record<string, string>> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };

const backslashes = () =>
  decoder(unfinishedEscape, (text) =>
    text.replace(/\\(u[\da-fA-F]{4}|["'\\/bfnrt])/g, (_, code: string) =>
      code.length > 1 ? String.fromCharCode(parseInt(code.slice(1), 16)) : (ESCAPED[code] ?? code),
    ),
  );

const colours = () => decoder(lastWithin('\x1b', LONGEST_CODE), (text) => text.replace(/\x1b\[[\d;:]{0,36}[mK]/g, ''));

const references = () =>
  decoder(lastWithin('&', LONGEST_CODE), (text) =>
    text.replace(/&(?:#\d{1,8}|#[xX][\da-fA-F]{1,8}|[a-zA-Z]\w{1,31});/g, (reference) => {
      const characters = decodeHTMLStrict(reference);
      return characters === reference ? UNREADABLE : characters;
    }),
  );

const TAG = /<(?:!--[^<>]*|\/?([a-z][\w:-]*)(?:\s[^<>"]*(?:"[^"<]*"[^<>"]*)*|\/)?)>/gi;
const INLINE =
  /^(a|abbr|b|bd[io]|cite|code|data|dfn|em|font|i|ins|kbd|mark|q|samp|small|span|strong|su[bp]|time|tt|u|var|wbr)$/i;

/** Other tags than inline ones always part words. */
const tags = (inlineGap: string) => () =>
  decoder(lastWithin('<', LONGEST_TAG), (text) =>
    text.replace(TAG, (tag, name?: string) =>
      tag.length > LONGEST_TAG ? tag : !name ? '' : INLINE.test(name) ? inlineGap : ' ',
    ),
  );

export interface Spelling {
  /** It can differ from the spellings before it only in a text that has one of the characters of each of these. */
  marks: string[];
  open(): Decoder;
}

const spelling = (marks: string[], ...layers: (() => Decoder)[]): Spelling => ({
  marks,
  open() {
    const decoders = layers.map((layer) => layer());
    return (piece, isLast) => decoders.reduce((text, decode) => decode(text, isLast), piece);
  },
});

export const AS_WRITTEN = spelling([]);

/** The other ways in which a source may spell what a reader of it sees: in a log, JSON, JSON in JSON, HTML or XML. */
export const ENCODED = [
  spelling(['\x1b'], colours),
  spelling(['\\'], backslashes, colours),
  spelling(['\\'], backslashes, backslashes, colours),
  spelling(['&'], references),
  spelling(['<'], tags(''), references),
  spelling(['<'], tags(' '), references),
  spelling(['\\', '<&u'], backslashes, tags(''), references),
];
