import type { ControlInput, ItemInput } from '@readback/contracts';
import { randomBytes, randomInt } from 'node:crypto';

export const CONTROL = {
  id: 'card-block',
  action: { name: 'block_card', arguments: { card_id: '{entity}' }, result: { expect: { blocked: true } } },
} satisfies ControlInput;

/** Enough for the compiler to have done its work. */
export const WARM_UP_EVENTS = 20_000;

/** How many events to send one at a time, in place of a load of `events`. */
export const singles = (events: number): number => 4 * Math.ceil(events / 20);

const EVENT_BYTES = 400;
const SYLLABLES = [
  'ba',
  'cor',
  'del',
  'fi',
  'gan',
  'hu',
  'jo',
  'ka',
  'lem',
  'mo',
  'nar',
  'pi',
  'qua',
  'ros',
  'tu',
  'ven',
];
const syllable = () => SYLLABLES[randomInt(SYLLABLES.length)]!;
const PROSE = Array.from({ length: 40_000 }, () => syllable() + syllable() + syllable()).join(' ');

function prose(length: number): string {
  const start = PROSE.indexOf(' ', randomInt(PROSE.length - length - 20)) + 1;
  return PROSE.slice(start, start + length);
}

export interface Shape {
  /** Of each event. */
  bytes?: number;
  /** Of each result, in place of `bytes`. */
  outputBytes?: number;
  /** Puts all events in this run. */
  run?: string;
  /** Makes all claims about this entity. */
  entity?: string;
  /** The control of the n-th claim. */
  control?: (n: number) => string;
}

/** Fresh events in fours, a turn, an action, its result and a claim that they support, each as JSON of about 400 bytes. */
export function generate(count: number, { bytes = EVENT_BYTES, ...shape }: Shape = {}): string[] {
  const tag = randomBytes(4).toString('hex');
  const texts: string[] = [];
  const add = (make: (text: string) => ItemInput, size = bytes) => {
    const stamp = {
      agent: 'support-bot',
      event_ts: new Date().toISOString(),
      idempotency_key: `${tag}-${texts.length}`,
    };
    const bare = JSON.stringify({ ...make('@'), ...stamp });
    texts.push(bare.replace('@', prose(Math.max(10, size - bare.length))));
  };
  for (let n = 0; texts.length < count; n++) {
    const { run = `run-${tag}-${n}`, entity = `card_${tag}_${n}` } = shape;
    const [turn, call_id, control] = [shape.run ? n : 1, `call-${n}`, shape.control?.(n) ?? CONTROL.id];
    add((text) => ({ type: 'turn', run, turn, role: 'user', text }));
    add((reason) => ({
      type: 'action',
      run,
      turn,
      call_id,
      name: 'block_card',
      arguments: { card_id: entity, reason },
    }));
    add((note) => ({ type: 'result', run, call_id, ok: true, output: { blocked: true, note } }), shape.outputBytes);
    add((summary) => ({ run, turn, control, entity, summary }));
  }
  return texts;
}
