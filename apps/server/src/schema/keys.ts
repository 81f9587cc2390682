import { ownRun } from '@readback/domain';
import { sha256 } from '@readback/proof';

const OWN_RUN = ownRun('');
const SURROGATE = /[\ud800-\udfff]/;

/** The index key of an id or hash: its first 52 bits. Keys are stored, so these functions are part of the format. */
export const idKey = (hex: string): number => parseInt(hex.slice(0, 13), 16);

export const textKey = (text: string): number => idKey(sha256(SURROGATE.test(text) ? JSON.stringify(text) : text));

/** Negative for the run that a claim outside any run has to itself, so that lists of runs can pass over it. */
export const runKey = (run: string): number =>
  run.startsWith(OWN_RUN) ? -1 - idKey(run.slice(OWN_RUN.length)) : textKey(run);

export const idempotencyKey = (ws: number, publisher: string, key: string): number =>
  textKey(`${ws}\0${publisher}\0${key}`);

/** A key function that remembers its last answer, since neighbouring events share their run, agent and scope. */
export function repeating(keyOf: (text: string) => number): (text: string | undefined) => number | undefined {
  let [last, key]: [string | undefined, number] = [undefined, 0];
  return (text) => {
    if (text === undefined) return undefined;
    if (text !== last) [last, key] = [text, keyOf(text)];
    return key;
  };
}

/** A list of numbers as a PostgreSQL array, far faster than the driver writes one. */
export const numbers = (values: number[]): string => `{${values.join()}}`;

/** A text as a `text` column or a search can hold it: without NUL or half a surrogate pair. */
export const plain = (text: string): string => text.replace(/[\0\p{Cs}]/gu, '\ufffd');
