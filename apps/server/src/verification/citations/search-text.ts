import { Finder, type Needle } from './finder';
import { AS_WRITTEN, ENCODED, type Spelling, UNREADABLE } from './spellings';

/** What a search shows. A `doubt` is why it shows neither, which no later search of the same source can change. */
export type Search = 'found' | 'absent' | { doubt: string };

type Pieces = AsyncIterable<string> | Iterable<string>;

const MARKS = [...new Set(ENCODED.flatMap(({ marks }) => marks).join(''))];

/** Takes every piece even after a find, since a stored source is known to be intact only at its end. */
async function pass(pieces: Pieces, needle: Needle, spellings: Spelling[]) {
  const views = spellings.map((spelling) => ({ decode: spelling.open(), finder: new Finder(needle) }));
  const seen = { found: false, unreadable: false, marks: new Set<string>() };
  const add = (piece: string, isLast: boolean) => {
    if (seen.found) return;
    for (const mark of MARKS) if (piece.includes(mark)) seen.marks.add(mark);
    seen.found = views.some(({ decode, finder }) => {
      const text = decode(piece, isLast);
      seen.unreadable ||= text.includes(UNREADABLE);
      finder.add(text, isLast);
      return finder.found;
    });
  };
  for await (const piece of pieces) add(piece, false);
  add('', true);
  return { ...seen, inNumber: views.some(({ finder }) => finder.inNumber) };
}

/** Looks in a text as it is written, and if need be once more, with its escapes and markup undone. */
export async function searchText(open: () => Pieces, needle: Needle): Promise<Search> {
  const written = await pass(open(), needle, [AS_WRITTEN]);
  if (written.found) return 'found';
  const isMarked = (choice: string) => [...choice].some((mark) => written.marks.has(mark));
  const spellings = ENCODED.filter(({ marks }) => marks.every(isMarked));
  const decoded = spellings.length > 0 ? await pass(open(), needle, spellings) : written;
  if (decoded.found) return 'found';
  if (written.inNumber || decoded.inNumber) return { doubt: 'the text is there only as part of a longer number' };
  if (written.unreadable || decoded.unreadable)
    return { doubt: 'the text was not found, but some characters of the source cannot be read: upload it as UTF-8' };
  return 'absent';
}
