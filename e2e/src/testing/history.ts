import type { Api } from './api';

export const AWKWARD = 'tab\t, line\n, NUL \0, half \ud800, \u2028, \\N, "quoted" and 😀';

const CONTROLS = [
  {
    id: 'card-block',
    action: { name: 'block_card', arguments: { card_id: '{entity}' }, result: { expect: { blocked: true } } },
    claims_from: { says: ['(?P<entity>card_\\d+) is blocked'] },
  },
  { id: 'mail-sent', action: { name: 'send_mail' }, acknowledgement: { provider: 'mailer' } },
];

/** A run whose claim is supported. */
export const blockedCard = (run: string, card = 'card_1') => [
  { type: 'action', run, call_id: 'c', name: 'block_card', arguments: { card_id: card } },
  { type: 'result', run, call_id: 'c', ok: true, output: { blocked: true } },
  {
    run,
    control: 'card-block',
    entity: card,
    summary: `Blocked ${card}`,
    agent: 'bot',
    scope_key: 'bank',
    source_type: 'run',
  },
];

/** Puts something into every table that follows from a ledger. Nothing in it causes a later entry. */
export async function writeHistory(admin: Api) {
  await admin.apply(...CONTROLS);
  const [first] = await admin.publish({
    summary: AWKWARD,
    metadata: { '\ud800': 1e21, ...JSON.parse('{"__proto__":1}') },
  });
  await admin.publish(
    ...['a', 'b', 'c', 'd'].flatMap((run) => blockedCard(run)),
    { type: 'turn', run: 'a', turn: 1, role: 'assistant', text: 'card_2 is blocked' },
    { type: 'run_end', run: 'a' },
    { type: 'action', run: 'mail', call_id: 'm', name: 'send_mail' },
    { type: 'result', run: 'mail', call_id: 'm', ok: true, provider_id: 'msg_1' },
    { run: 'mail', control: 'mail-sent', summary: 'Sent' },
    { summary: 'Corrected', supersedes: first.id, cites: [{ event: first.id }] },
  );
  await admin.publish({ type: 'ack', provider: 'mailer', provider_id: 'msg_1', ok: true });

  const keyed = { summary: 'Once', idempotency_key: 'once' };
  const [original] = await admin.publish({ ...keyed, event_ts: '2026-06-15T10:00:00Z' });
  await admin.publish({ ...keyed, event_ts: '2026-06-15T11:00:00Z' });
  await admin.ok('POST', '/v1/evidence', { ...keyed, summary: 'Twice' });
  const artifact = await admin.ok('PUT', '/v1/artifacts?name=report.json', { tests: 'passed' });
  const [question] = await admin.publish({
    type: 'question',
    question: 'Go on?',
    recipient: 'dana',
    timeout_ms: 3_600_000,
    evidence: [{ event: first.id }],
  });
  await admin.publish({ type: 'answer', question: question.id, text: 'Yes' });
  const revoked = await admin.ok('POST', '/v1/keys', { name: 'gone', role: 'reader' });
  await admin.ok('DELETE', `/v1/keys/${revoked.id}`);
  return { first, original, artifact, revokedKey: revoked.key as string };
}

export const textOf = async (api: Api, path: string): Promise<string> => {
  const { status, text } = await api.request('GET', path);
  if (status !== 200) throw new Error(`GET ${path} answered ${status}: ${text}`);
  return text;
};
