import { Readback } from '@readback/sdk';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { eventually } from './testing/eventually';
import { bareEnv, BIN } from './testing/process';
import { startServer } from './testing/server';

let server;
beforeAll(async () => void (server = await startServer()), 120_000);
afterAll(() => server?.stop(), 60_000);

const CONTROL = { id: 'block', action: { name: 'block', arguments: { card: '{entity}' } } };
const claim = (run, entity = 'c1') => ({ summary: `${entity} is blocked`, control: 'block', entity, run });
const call = (run) => [
  { type: 'action', run, call_id: 'a', name: 'block', arguments: { card: 'c1' } },
  { type: 'result', run, call_id: 'a', ok: true },
];
const lastSeq = async (api) => (await api.get('/v1/events', { limit: 1 })).as_of_seq;

async function workspace(name) {
  const api = await server.admin.workspace(name);
  await api.apply(CONTROL);
  return api;
}

/** Reads the stream as plain HTTP. Resolves once the server has said where it starts. */
async function listen(api, query = {}, lastId?) {
  const stop = new AbortController();
  const response = await fetch(`${api.url}/v1/events/stream?${new URLSearchParams(query)}`, {
    headers: { authorization: `Bearer ${api.key}`, ...(lastId && { 'last-event-id': lastId }) },
    signal: stop.signal,
  });
  expect(response.headers.get('content-type')).toMatch(/^text\/event-stream/);
  let text = '';
  const ended = (async () => {
    for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) text += chunk;
  })().catch(() => {});
  const messages = () =>
    [...text.matchAll(/^id: (.+)\nevent: (.+)\ndata: ([^\n]+)\n\n/gm)].map(([, id, event, data]) => ({
      id,
      event,
      data: JSON.parse(data),
    }));
  const [, startId] = await eventually(() => /^id: (.+)\n\n/m.exec(text), Boolean);
  const take = (count) => eventually(messages, ({ length }) => length >= count).finally(() => stop.abort());
  return { startId, ended, messages, take };
}

const brief = ({ event, data }) => (event === 'entry' ? data.event.type : `${data.previous_status} > ${data.status}`);

test('it tells each entry and then the grades that it changed, and resumes from any id with no gap or repeat', async () => {
  const api = await workspace('order');
  const live = await listen(api);
  const [first] = await api.publish(claim('r'), claim('r', 'c2'), ...call('r'));
  await api.publish({ type: 'run_end', run: 'r' }, { summary: 'two\n\nlines \0 \ud800' });

  const entries = await api.all('/v1/events', { after_seq: first.seq - 1 });
  const claims = await api.all('/v1/claims', { order: 'oldest' });
  const grades = (await Promise.all(claims.map(({ id }) => api.all(`/v1/claims/${id}/history`)))).flat();
  const expected = entries.flatMap((entry) => [entry, ...grades.filter((grade) => grade.graded_seq === entry.seq)]);
  const told = await live.take(expected.length);
  expect(told.map(({ data: { previous_status, ...data } }) => data)).toEqual(expected);
  expect(told.map(brief).slice(-4)).toEqual(['run_end', 'uncertain > contradicted', 'claim', 'undefined > unchecked']);

  const ids = [live.startId, ...told.slice(0, -1).map(({ id }) => id)];
  for (const [at, id] of ids.entries())
    expect(await (await listen(api, { after_seq: -1 }, id)).take(told.length - at)).toEqual(told.slice(at));
});

test('it keeps its order over many rounds, while others write', async () => {
  const api = await workspace('many');
  const after_seq = await lastSeq(api);
  const live = await listen(api);
  const claims = (run) => Array.from({ length: 400 }, (_, at) => claim(run, `c${at}`));
  await Promise.all(['a', 'b', 'c'].map((run) => api.publish(...claims(run), { type: 'run_end', run })));
  const told = await live.take(3 * (401 + 800));
  expect(new Set(told.map(({ id }) => id)).size).toBe(3 * (401 + 800));
  expect((await (await listen(api, { after_seq })).take(told.length)).map(({ id }) => id)).toEqual(
    told.map(({ id }) => id),
  );
});

test('filters narrow it, and what cannot be followed is refused', async () => {
  const api = await workspace('filters');
  await api.publish(claim('x'), { type: 'run_end', run: 'x' }, claim('y'), { type: 'run_end', run: 'y' });
  const firstOf = async (query) => (await (await listen(api, { after_seq: -1, ...query })).take(1))[0];
  expect(await firstOf({ status: 'contradicted', run: 'y' })).toMatchObject({
    data: { run: 'y', status: 'contradicted' },
  });
  expect(await firstOf({ type: 'run_end' })).toMatchObject({ data: { event: { type: 'run_end', run: 'x' } } });

  const statusOf = async (query, headers?) =>
    (await api.request('GET', `/v1/events/stream?${query}`, undefined, headers)).status;
  expect(await statusOf('type=claim&status=supported')).toBe(400);
  expect(await statusOf('', { 'last-event-id': 'yesterday' })).toBe(400);
  expect(await statusOf('', { 'last-event-id': '99999' })).toBe(409);
});

test("an agent hears its own entries and everyone's grades, until its key is revoked", async () => {
  const api = await workspace('roles');
  const { id, key } = await api.ok('POST', '/v1/keys', { name: 'bot', role: 'agent' });
  const agent = new Readback({ url: api.url, key });
  const live = await listen({ url: api.url, key });
  await api.publish({ type: 'turn', run: 'r', turn: 1, role: 'user', text: 'private' }, { summary: 'public' });
  await agent.publish([{ type: 'turn', run: 'r', turn: 2, role: 'assistant', text: 'mine' }]);
  await eventually(live.messages, ({ length }) => length >= 2);

  await api.ok('DELETE', `/v1/keys/${id}`);
  await api.publish({ summary: 'too late' });
  await live.ended;
  expect(live.messages()).toMatchObject([{ data: { summary: 'public' } }, { data: { event: { text: 'mine' } } }]);
  const follow = async () => {
    for await (const change of agent.changes.follow()) return change;
  };
  await expect(follow()).rejects.toMatchObject({ code: 'unauthorized' });
});

test('a stop ends the stream, and the SDK and `claims --follow` carry on after it', async () => {
  const api = await workspace('restart');
  await api.publish({ summary: 'before' });
  const env = { ...bareEnv(), READBACK_URL: api.url, READBACK_KEY: api.key };
  const command = spawn(process.execPath, [BIN, 'claims', '--follow', '--json'], { env });
  const closed = once(command, 'close');
  let output = '';
  command.stdout.on('data', (chunk) => (output += chunk));
  const printed = () => [...output.matchAll(/"summary":"(\w+)".*\n/g)].map(([, summary]) => summary);

  const [stop, heard] = [new AbortController(), []];
  const client = new Readback({ url: api.url, key: api.key, retryMs: 100_000 });
  const following = (async () => {
    for await (const { data } of client.changes.follow({ only: 'grade', after_seq: -1 }, { signal: stop.signal }))
      heard.push(data.summary);
  })();
  const bothHave = (summary) =>
    eventually(
      () => [printed(), heard],
      (lists) => lists.every((list) => list.includes(summary)),
    );
  try {
    await bothHave('before');
    await api.publish({ summary: 'during' });
    await bothHave('during');
    const live = await listen(api);
    await server.restart('SIGINT', () => live.ended);
    await client.publish([{ summary: 'after' }]);
    expect(await bothHave('after')).toEqual(Array(2).fill(['before', 'during', 'after']));
  } finally {
    command.kill();
    stop.abort();
    await Promise.all([closed, following]);
  }
});
