import type { Accepted, Claim } from '@readback/contracts';
import type { Api } from '../testing/api';
import { eventually } from '../testing/eventually';
import { blockedCard, writeHistory } from '../testing/history';

export const SHOP = `create table orders as select n as total, at, at as ingested_at
  from generate_series(1, 4) n, lateral (select timestamptz '2026-03-30T07:30:00Z' + n * interval '20 minutes' as at) t`;

const DEFINITIONS = {
  controls: [
    {
      id: 'refund',
      selection: 'order',
      action: { name: 'refund_order', arguments: { order_id: '{entity}' } },
      approvers: ['dana'],
      verification: { after: [{ capability: 'orders', expect: { status: 'refunded' }, within: '1ms' }] },
    },
    { id: 'sales-rose', citation: { packet: { assert: 'packet.observation.change.absolute > 0.0' } } },
  ],
  metrics: [
    {
      id: 'sales',
      source: 'shop',
      unit: 'USD',
      rows: 'select * from orders where ingested_at <= :cutoff',
      time: 'at',
      value: 'sum(total)',
    },
  ],
  segments: [{ id: 'size', by: 'total > 2' }],
  templates: [{ id: 'sales', metric: 'sales', segments: ['size'] }],
};

const refund = (run: string, entity: string) => [
  { type: 'selection', run, name: 'order', entity },
  { type: 'action', run, call_id: 'r', name: 'refund_order', arguments: { order_id: entity } },
  { type: 'approval', run, call_id: 'r', approved: true, by: 'dana' },
  { type: 'result', run, call_id: 'r', ok: true },
  { run, control: 'refund', entity, summary: `Refunded ${entity}` },
];

const post = (api: Api, path: string, body?: object) => api.ok('POST', path, body) as Promise<{ id: string }>;

/** Publishes the items, and gives the id of the last. */
const publish = async (api: Api, ...items: object[]) => ((await api.publish(...items)) as Accepted[]).at(-1)!.id;

const until = (api: Api, path: string, status: string) =>
  eventually(
    () => api.get(path) as Promise<{ status: string }>,
    (answer) => answer.status === status,
  );

/** Leaves the claim of the run `open` waiting for its result, which a later version then gets. */
export async function writeOpenRun(admin: Api) {
  const written = await writeHistory(admin);
  const [action, , claim] = blockedCard('open');
  await publish(admin, action!, claim!);
  return written;
}

/** With `writeOpenRun`, an event of every type. The system of record has refunded order_1 and not order_2. */
export async function writeOtherTypes(admin: Api): Promise<void> {
  await post(admin, '/v1/definitions', DEFINITIONS);
  const agent = await admin.as('agent');
  await publish(agent, ...blockedCard('reported'));
  const decision = await publish(
    admin,
    { type: 'state', entity: 'order_1', state: { status: 'refunded' }, event_ts: '2026-06-15 10:00:00.123456+02:00' },
    { type: 'decision', summary: 'Held back', outcome: 'held', rule: { id: 'four-eyes', version: 2 } },
  );

  const parameters = { window_start: '2026-03-30T08:00:00Z', window_end: '2026-03-30T09:00:00Z' };
  const packet = await post(agent, '/v1/packets', { template: 'sales', parameters });
  await post(agent, `/v1/packets/${packet.id}/rerun`);
  await post(agent, '/v1/explore', { sql: 'select count(*) from orders' });

  const { sha256 } = (await admin.ok('PUT', '/v1/artifacts?name=policy', { refunds: 'five days' })) as {
    sha256: string;
  };
  const verdicts: [string, Claim['status']][] = [
    [await publish(admin, ...refund('kept', 'order_1')), 'supported'],
    [await publish(admin, ...refund('broken', 'order_2')), 'contradicted'],
    [await publish(agent, { summary: 'Up', control: 'sales-rose', cites: [{ event: packet.id }] }), 'supported'],
    [await publish(agent, { summary: 'Quick', cites: [{ artifact: sha256, quote: 'one day' }] }), 'contradicted'],
  ];
  for (const [id, status] of verdicts) await until(admin, `/v1/claims/${id}`, status);
  await post(admin, `/v1/claims/${verdicts[0]![0]}/verify?wait=60s`);

  const question = { type: 'question', evidence: [{ event: decision }] };
  await publish(agent, { ...question, question: 'Still open?', choices: ['yes', 'no'] });
  const late = await publish(agent, { ...question, question: 'Too late?', timeout_ms: 1 });
  await until(admin, `/v1/questions/${late}`, 'timed_out');

  await post(admin, '/v1/replays', { name: 'kept', controls: [{ id: 'mail-sent', action: { name: 'post_letter' } }] });
  await until(admin, '/v1/replays/kept', 'finished');
}
