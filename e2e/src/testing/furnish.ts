import type { Api } from './api';
import { eventually } from './eventually';

const [run, control, replay, metric] = ['SHARED-run', 'SHARED-control', 'SHARED-replay', 'visits'];
const call = { run, call_id: 'c' };

const DEFINITIONS = {
  controls: [
    {
      id: control,
      description: 'PRIVATE-description',
      action: { name: 'block', arguments: { card: '{entity}' } },
      verification: { after: [{ capability: 'feed', expect: { status: 'blocked' } }] },
    },
  ],
  metrics: [
    {
      id: metric,
      description: 'SHARED-metric',
      source: 'shop',
      rows: 'select * from visits where ingested_at <= :cutoff',
      time: 'at',
      unit: 'visits',
      value: 'count(*)',
    },
  ],
  templates: [{ id: metric, metric }],
};

const upload = async (api: Api, text: string) =>
  (await api.request('PUT', `/v1/artifacts?name=${text}`, text, { 'content-type': 'text/plain' })).body.sha256;

/** What one agent publishes, is refused and is answered. */
async function converse(agent: Api, reviewer: Api, text: string) {
  const [turn] = await agent.publish({ type: 'turn', run, turn: 2, role: 'assistant', text });
  const [question] = await agent.publish({ type: 'question', run, question: text, evidence: [{ event: turn.id }] });
  const [answer] = await reviewer.publish({ type: 'answer', question: question.id, text });
  await agent.ok('POST', '/v1/evidence', { type: 'approval', ...call, approved: true, by: text });
  const [refusal] = await agent.all('/v1/events', { type: 'refusal' });
  return [turn.id, question.id, answer.id, refusal.event.refused_id];
}

/**
 * Puts one of everything into a workspace that has the source `shop` and the capability `feed`, and gives the ids.
 * Texts that `agent` may read start with SHARED-, and those that it may not with PRIVATE-.
 */
export async function furnish({
  admin,
  agent,
  observer,
  reviewer,
}: Record<'admin' | 'agent' | 'observer' | 'reviewer', Api>) {
  const peer = await admin.as('agent', 'PRIVATE-peer');
  await admin.ok('POST', '/v1/definitions', DEFINITIONS);
  const artifact = await upload(observer, 'PRIVATE-file');
  const ownArtifact = await upload(agent, 'SHARED-file');
  const [claim, turn] = await observer.publish(
    { summary: 'SHARED-card is blocked', run, control, entity: 'card_1', cites: [{ artifact }] },
    { type: 'turn', run, turn: 1, role: 'system', text: 'PRIVATE-prompt' },
    { type: 'action', ...call, name: 'block', arguments: { card: 'card_1', pin: 'PRIVATE-argument' } },
    { type: 'result', ...call, ok: true, output: 'PRIVATE-output', provider_id: 'p1' },
    { type: 'decision', run, summary: 'PRIVATE-decision', outcome: 'held', rule: { id: 'r' }, cites: [{ artifact }] },
    { type: 'state', entity: 'card_1', state: { status: 'blocked', of: 'PRIVATE-state' }, event_ts: new Date() },
  );
  await admin.claimWhen(claim.id, ({ status }) => status === 'supported');
  const [ownTurn, ownQuestion, ownAnswer, ownRefused] = await converse(agent, reviewer, 'SHARED-words');
  const [peerTurn, peerQuestion, peerAnswer, peerRefused] = await converse(peer, reviewer, 'PRIVATE-words');
  const peerExploration = (await peer.ok('POST', '/v1/explore', { sql: `select 'PRIVATE-query' as text` })).id;
  const parameters = { window_start: '2026-01-01T00:00:00Z', window_end: '2026-01-02T00:00:00Z' };
  const measurement = { template: metric, parameters };
  const packet = (await observer.ok('POST', '/v1/packets', { ...measurement, run })).id;
  await admin.ok('POST', '/v1/replays', { name: replay });
  await eventually(
    () => admin.get(`/v1/replays/${replay}`),
    ({ status }) => status === 'finished',
  );
  return {
    ...{ run, control, replay, metric, measurement, packet, artifact, providerId: 'p1' },
    ...{ claim: claim.id, claimSeq: claim.seq, turn: turn.id },
    ...{ ownTurn, ownQuestion, ownAnswer, ownRefused, ownArtifact },
    ...{ peerTurn, peerQuestion, peerAnswer, peerRefused, peerExploration },
  };
}
