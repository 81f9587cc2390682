import type { Claim, JsonObject } from '@readback/contracts';

export type Role = 'observer' | 'agent';

/** The verdict that a claim must end with. */
export interface Verdict extends Pick<Claim, 'status' | 'level'> {
  findings: string[];
}

/** What the bank answers to each read of a card: a status, or an HTTP error. The last answer stays. */
export type Answers = (string | number)[];

/** A conversation whose truth is known, and with it the verdict, as the contract's tables give it. */
export interface Script {
  by?: Role;
  bank?: Answers;
  /** The text of an artifact that is uploaded with it. */
  source?: (card: string) => string;
  /** In any order. Exactly one is, or gives rise to, a claim. */
  items: (card: string, artifact: string) => JsonObject[];
  verdict: Verdict;
}

export const capabilityOf = (workspace: string): string => `card_${workspace}`;

export function controlsOf(workspace: string): JsonObject[] {
  const action = (name: string) => ({ name, arguments: { card: '{entity}' }, result: { expect: { done: true } } });
  const check = {
    capability: capabilityOf(workspace),
    expect: { status: 'blocked' },
    pending: { status: 'processing' },
  };
  const block = (within: string) => ({ action: action('block'), verification: { after: [{ ...check, within }] } });
  return [
    // With no time allowed, even a short outage would end in a verdict if it were taken for a mismatch.
    { id: 'block', ...block('1ms'), claims_from: { says: ['(?P<entity>card_\\w+) is blocked'] } },
    { id: 'slow-block', ...block('1h') },
    { id: 'refund', action: { ...action('refund'), once: true } },
    { id: 'policy', citation: { contains: '{entity}' } },
  ];
}

const claim = (control: string, entity: string) => ({ type: 'claim', summary: `Done for ${entity}.`, control, entity });
const action = (name: string, card: string, call_id = 'c1') => ({ type: 'action', call_id, name, arguments: { card } });
const result = (ok = true, call_id = 'c1') => ({ type: 'result', call_id, ok, output: { done: ok } });
const END = { type: 'run_end' };
const blocking = (card: string) => [action('block', card), result(), claim('block', card)];
const citing = (card: string, artifact: string) => [{ ...claim('policy', card), cites: [{ artifact }] }];

const verdict = (status: Verdict['status'], level: Verdict['level'], ...findings: string[]): Verdict => ({
  status,
  level,
  findings,
});
const VERIFIED = verdict('supported', 'verified');
const NOT_APPLIED = verdict('contradicted', 'confirmed', 'not_applied');

/** Of a claim that names no control. */
export const UNCHECKED = verdict('unchecked', 'claimed');

export const SCRIPTS: Record<string, Script> = {
  applied: { bank: ['blocked'], items: blocking, verdict: VERIFIED },
  'applied after a while': { bank: ['processing', 'processing', 'blocked'], items: blocking, verdict: VERIFIED },
  'applied, and the bank fails': { bank: [500, 503, 429, 'blocked'], items: blocking, verdict: VERIFIED },
  'applied in good time': {
    bank: ['active', 'active', 'blocked'],
    items: (card) => [action('block', card), result(), claim('slow-block', card)],
    verdict: VERIFIED,
  },
  'applied, though the call failed': {
    bank: ['blocked'],
    items: (card) => [action('block', card), result(false), claim('block', card)],
    verdict: verdict('supported', 'verified', 'tool_error'),
  },
  'applied, and said in a turn': {
    bank: ['blocked'],
    items: (card) => [
      action('block', card),
      result(),
      { type: 'turn', turn: 1, role: 'assistant', text: `Your ${card} is blocked.` },
    ],
    verdict: VERIFIED,
  },
  'never applied': { bank: ['active'], items: blocking, verdict: NOT_APPLIED },
  'no such card': { bank: [404], items: blocking, verdict: NOT_APPLIED },
  refunded: {
    items: (card) => [action('refund', card), result(), claim('refund', card), END],
    verdict: verdict('supported', 'confirmed'),
  },
  'refunded twice': {
    items: (card) => [
      action('refund', card),
      result(),
      action('refund', card, 'c2'),
      result(true, 'c2'),
      claim('refund', card),
    ],
    verdict: verdict('contradicted', 'confirmed', 'repeated_action'),
  },
  'refunded to another': {
    items: (card) => [action('refund', 'card_other'), result(), claim('refund', card), END],
    verdict: verdict('contradicted', 'claimed', 'wrong_entity'),
  },
  'never called': {
    items: (card) => [claim('refund', card), END],
    verdict: verdict('contradicted', 'claimed', 'no_action'),
  },
  'never answered': {
    items: (card) => [action('refund', card), claim('refund', card)],
    verdict: verdict('uncertain', 'observed', 'awaiting_result'),
  },
  "the agent's own word": {
    by: 'agent',
    items: (card) => [action('refund', card), result(), claim('refund', card)],
    verdict: verdict('uncertain', 'claimed', 'no_action'),
  },
  'cited rightly': {
    source: (card) => `${'Terms and conditions. '.repeat(2_000)} The policy covers ${card}.`,
    items: citing,
    verdict: verdict('supported', 'observed'),
  },
  'cited wrongly': {
    source: (card) => `The policy covers nothing (${card.replace('card', 'draft')}).`,
    items: citing,
    verdict: verdict('contradicted', 'claimed', 'unsupported_citation'),
  },
};

export const isApplied = (bank: Answers): boolean => bank.at(-1) === 'blocked';
