import { type Json, LIMITS, parseJson, unstorable } from '@readback/contracts';
import type { Reading } from '@readback/domain';
import type { Lease } from '../due-checks';

/** One way to read a system of record. */
export interface Method {
  read(entity: string, lease: Lease): Promise<Reading>;
  close?(): Promise<void>;
}

export const ABSENT: Reading = { absent: true };
export const tooLarge = (limit: number): Reading => ({ unknown: `the answer has more than ${limit} bytes` });

/** Why a read failed, by its code alone: a message may quote a URL, a header or a password. */
export function causeOf(error: unknown): string {
  const { code } = error as { code?: unknown };
  if (code === '57014' || /timeout/i.test(String(error))) return 'the read timed out';
  return `the read failed (${typeof code === 'string' && /^\w{1,40}$/.test(code) ? code : 'no connection'})`;
}

const UTF8 = new TextDecoder('utf-8', { fatal: true });

/** Bytes that should be JSON, as a state. */
export function stateOf(bytes: Uint8Array): Reading {
  let state: Json;
  try {
    state = parseJson(UTF8.decode(bytes));
  } catch {
    return { unknown: 'the answer is not JSON' };
  }
  const cause = unstorable(state, LIMITS.eventDepth - 2);
  return cause ? { unknown: `the answer ${cause}` } : { state };
}
