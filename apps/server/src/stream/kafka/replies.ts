import type { Draft, Fate, Objection } from '@readback/domain';

/** NOTIFY carries under 8,000 bytes. */
const PAYLOAD_LENGTH = 7_900;
const [FIRST, LAST] = ['<', '>'];

/** Drafts that stand under their own ids at consecutive seqs. Nearly every record is one such run. */
type Run = [seq: number, count: number, duplicate: boolean];
type Packed = (Run | Fate)[];

/** The fates of one record, by its serial. */
export type Reply = [serial: number, fates: Packed];

/** The projector answers each sender on a PostgreSQL channel, so an answer arrives only if its transaction commits. */
export const channelOf = (sender: string): string => `readback_fates_${sender}`;

export function pack(drafts: Pick<Draft, 'id'>[], fates: Fate[]): Packed {
  const packed: Packed = [];
  fates.forEach((fate, at) => {
    const run = packed.at(-1);
    if ('code' in fate) packed.push({ code: fate.code, message: fate.message } satisfies Objection);
    else if (fate.id !== drafts[at]!.id) packed.push(fate);
    else if (Array.isArray(run) && run[0] + run[1] === fate.seq && run[2] === fate.duplicate) run[1]++;
    else packed.push([fate.seq, 1, fate.duplicate]);
  });
  return packed;
}

export function unpack(drafts: Pick<Draft, 'id'>[], packed: Packed): Fate[] {
  const fates: Fate[] = [];
  for (const part of packed) {
    if (!Array.isArray(part)) fates.push(part);
    else
      for (let step = 0; step < part[1]; step++)
        fates.push({ id: drafts[fates.length]!.id, seq: part[0] + step, duplicate: part[2] });
  }
  return fates;
}

/** Each is numbered, because PostgreSQL delivers equal payloads of a transaction only once. */
export function payloadsOf(replies: Reply[]): string[] {
  const text = FIRST + Buffer.from(JSON.stringify(replies)).toString('base64') + LAST;
  const length = Math.ceil(text.length / PAYLOAD_LENGTH);
  return Array.from({ length }, (_, at) => `${at} ${text.slice(at * PAYLOAD_LENGTH, (at + 1) * PAYLOAD_LENGTH)}`);
}

/** Gives a function that takes payloads as they come. Those of one transaction come in order, with no others between. */
export function assembling(onReplies: (replies: Reply[]) => void): (payload: string) => void {
  let text = '';
  return (payload) => {
    const part = payload.slice(payload.indexOf(' ') + 1);
    text = part.startsWith(FIRST) ? part : text + part;
    if (!text.endsWith(LAST)) return;
    if (text.startsWith(FIRST)) onReplies(JSON.parse(Buffer.from(text.slice(1, -1), 'base64').toString()) as Reply[]);
    text = '';
  };
}
