import { isoTime } from '@readback/contracts';
import type { Stored } from '@readback/domain';
import { entryText, leafText } from '@readback/proof';

/** An entry whose event is not parsed. */
export type RawEntry = Omit<Stored, 'event'>;

let last = { time: NaN, text: '' };

/** `isoTime` that remembers its last answer, since neighbouring entries share their time. */
export function recordedText(time: number): string {
  if (time !== last.time) last = { time, text: isoTime(time) };
  return last.text;
}

export const leafOf = ({ id, recordedAt, seq }: Pick<RawEntry, 'id' | 'recordedAt' | 'seq'>): string =>
  leafText(id, recordedText(recordedAt), seq);

/** The text whose hash is the entry's id. */
export const bodyOf = (workspace: string, { publisher, role, text }: RawEntry): string =>
  entryText({ workspace, publisher, role }, text);

export const parsed = (entry: RawEntry): Stored => ({ ...entry, event: JSON.parse(entry.text) as Stored['event'] });
