import { startServer } from './testing/server';

let server;
beforeAll(async () => {
  server = await startServer();
});
afterAll(() => server?.stop());

const TIME = '2026-06-15T10:00:00Z';
const attributes = (id) => ({ specversion: '1.0', id, source: '/checkout', type: 'evidence', time: TIME });
const event = (id) => ({ ...attributes(id), data: { summary: `Order ${id} is paid` } });
const post = (body, headers = {}) => server.admin.request('POST', '/v1/evidence', body, headers);

it('takes one CloudEvent as the same entry in every mode', async () => {
  const binary = Object.fromEntries(Object.entries(attributes('1')).map(([name, value]) => [`ce-${name}`, value]));
  const [first] = (await post(event('1'), { 'content-type': 'application/cloudevents+json' })).body.accepted;
  for (const [body, headers] of [
    [[event('1')], { 'content-type': 'application/cloudevents-batch+json' }],
    [event('1').data, binary],
    [event('1'), {}],
  ])
    expect((await post(body, headers)).body).toEqual({ accepted: [{ ...first, duplicate: true }], rejected: [] });
  expect((await server.admin.get(`/v1/events/${first.id}`)).event).toMatchObject({
    summary: 'Order 1 is paid',
    event_ts: TIME,
  });
});

it('names what is wrong with an envelope', async () => {
  const bad = { ...event('2'), source: undefined };
  expect(await post(bad, { 'content-type': 'application/cloudevents+json' })).toMatchObject({
    status: 400,
    body: { detail: 'CloudEvent: source: required' },
  });
  expect((await post([bad, event('3')])).body).toMatchObject({
    accepted: [{ index: 1 }],
    rejected: [{ index: 0, message: 'CloudEvent: source: required' }],
  });
});
