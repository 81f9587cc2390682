import { ReadbackError } from '@readback/contracts';

/** A place in the stream, which holds each entry and then the grades that it changed, by their claims' `pos`. */
export interface Position {
  seq: number;
  pos: number;
}

const ENTRY = -1;
const END = Number.MAX_SAFE_INTEGER;

export const entryPosition = (seq: number): Position => ({ seq, pos: ENTRY });
/** Past an entry and all its grades. */
export const endOf = (seq: number): Position => ({ seq, pos: END });
/** The last entry of which nothing comes after a position. */
export const lastWhole = ({ seq, pos }: Position): number => (pos === END ? seq : seq - 1);

export const idOf = ({ seq, pos }: Position): string =>
  pos === ENTRY ? `${seq}` : `${seq}.${pos === END ? 'end' : pos}`;

export function positionOf(id: string): Position {
  const [, seq, pos] = /^(-1|\d{1,12})(?:\.(end|\d{1,15}))?$/.exec(id) ?? [];
  if (seq === undefined)
    throw new ReadbackError('invalid_request', 'Last-Event-ID: must be an id that the stream sent');
  return { seq: Number(seq), pos: pos === undefined ? ENTRY : pos === 'end' ? END : Number(pos) };
}
