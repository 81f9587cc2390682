import { Readback } from '@readback/sdk';
import { runCommand } from './testing/command';
import { eventually } from './testing/eventually';
import { startServer } from './testing/server';

let server;
let count = 0;
beforeAll(async () => (server = await startServer()));
afterAll(() => server.stop());

const evidence = [{ url: 'https://shop.example/orders/7' }];
const question = (fields = {}) => ({ type: 'question', question: 'Refund order 7?', evidence, ...fields });
const rejection = async (api, item) => (await api.ok('POST', '/v1/evidence', item)).rejected[0]?.code;
const idsOf = async (api, query = {}) => (await api.all('/v1/questions', query)).map(({ id }) => id);

async function people() {
  const admin = await server.admin.workspace(`questions-${count++}`);
  return { admin, agent: await admin.as('agent', 'bot'), reviewer: await admin.as('reviewer', 'dana') };
}

test('a question must cite evidence that is there', async () => {
  const { agent } = await people();
  expect(await rejection(agent, question({ evidence: [] }))).toBe('invalid_event');
  expect(await rejection(agent, question({ evidence: [{ event: 'a'.repeat(64) }] }))).toBe('unknown_evidence');
  expect(await rejection(agent, question({ evidence: [{ artifact: 'a'.repeat(64) }] }))).toBe('unknown_evidence');
  expect(await idsOf(agent, { status: 'all' })).toEqual([]);

  const [refusal] = await agent.all('/v1/events', { type: 'refusal' });
  expect((await agent.request('GET', `/v1/questions/${refusal.event.refused_id}`)).body.code).toBe('unknown_evidence');
  const [claim] = await agent.publish({ summary: 'Order 7 arrived broken.' });
  expect(await rejection(agent, question({ evidence: [{ event: claim.id }] }))).toBeUndefined();
  expect((await agent.request('GET', `/v1/questions/${claim.id}`)).status).toBe(404);
});

test('the first valid answer stands and ends the long-poll, and the past stays as it was', async () => {
  const { admin, agent, reviewer } = await people();
  const [{ id, seq }] = await agent.publish(question({ choices: ['yes', 'no'], timeout_ms: Number.MAX_SAFE_INTEGER }));
  const polled = agent.get(`/v1/questions/${id}`, { wait: '60s' });
  expect(await agent.get(`/v1/questions/${id}`, { wait: '20ms' })).toMatchObject({ status: 'open', evidence });

  const answer = (choice) => ({ type: 'answer', question: id, choice });
  expect(await rejection(agent, answer('yes'))).toBe('forbidden');
  expect(await rejection(reviewer, answer('perhaps'))).toBe('invalid_event');
  await reviewer.publish({ ...answer('no'), text: 'NUL \0 and half \ud83d' });
  expect(await rejection(admin, answer('yes'))).toBe('already_answered');

  const standing = { publisher: 'dana', choice: 'no', text: 'NUL \0 and half \ud83d' };
  expect(await polled).toMatchObject({ id, status: 'answered', answer: standing });
  expect(await idsOf(reviewer)).toEqual([]);
  expect(await idsOf(reviewer, { status: 'answered' })).toEqual([id]);
  expect(await idsOf(reviewer, { as_of_seq: seq })).toEqual([id]);
  expect(await idsOf(reviewer, { as_of_seq: seq, status: 'answered' })).toEqual([]);
  expect(await idsOf(reviewer, { as_of_seq: seq - 1 })).toEqual([]);
  expect((await agent.get(`/v1/questions/${id}`, { as_of_seq: seq, wait: '100s' })).status).toBe('open');
});

test('lists filter and page, and an agent sees only its own questions', async () => {
  const { admin, agent, reviewer } = await people();
  const asked = await agent.publish(...[1, 2, 3].map((run) => question({ run, recipient: run > 1 ? 'dana' : 'lee' })));
  const ids = asked.map(({ id }) => id);
  const [other] = await (await admin.as('observer', 'bot')).publish(question());
  expect(await idsOf(agent, { limit: 1 })).toEqual(ids);
  expect(await idsOf(reviewer, { limit: 3, order: 'newest' })).toEqual([...ids, other.id].reverse());
  expect(await idsOf(reviewer, { recipient: 'dana' })).toEqual(ids.slice(1));
  expect(await idsOf(reviewer, { run: '2' })).toEqual([ids[1]]);
  expect((await agent.request('GET', `/v1/questions/${other.id}`)).status).toBe(403);
  expect((await server.admin.request('GET', `/v1/questions/${other.id}`)).status).toBe(404);
});

test('a time-out is recorded once, even if the server was killed before it fell due', async () => {
  const { agent, reviewer } = await people();
  const [{ id }] = await agent.publish(question({ timeout_ms: 700 }));
  await server.restart('SIGKILL');
  const closed = await agent.get(`/v1/questions/${id}`, { wait: '60s' });
  expect(closed.status).toBe('timed_out');
  expect(await rejection(reviewer, { type: 'answer', question: id, text: 'Too late.' })).toBe('conflict');
  expect(await agent.all('/v1/events', { type: 'question_timeout' })).toMatchObject([
    { id: closed.timeout.id, role: 'platform', event: { question: id } },
  ]);
  expect(await idsOf(reviewer, { status: 'timed_out' })).toEqual([id]);
});

test('the SDK and the command ask and answer', async () => {
  const { agent, reviewer } = await people();
  const command = (api, ...args) => runCommand(api, 'questions', ...args);
  const { questions } = new Readback({ url: agent.url, key: agent.key });
  const asked = await questions.ask({ question: 'Refund \x1b[2J order 7?', evidence, choices: ['yes', 'no'] });
  const closed = questions.closed(asked);
  await eventually(
    () => idsOf(reviewer),
    (ids) => ids.length === 1,
  );
  expect((await command(reviewer)).stdout).toContain('Refund \\u001b[2J order 7?');
  expect(await command(reviewer, 'answer', asked.id, '--choice', 'yes')).toMatchObject({ code: 0 });
  expect((await closed).answer).toMatchObject({ choice: 'yes', publisher: 'dana' });

  const late = await command(agent, 'ask', 'Ship it?', '--url', evidence[0].url, '--timeout', '1ms');
  expect(late).toMatchObject({ code: 1, stdout: expect.stringMatching(/^Status +timed_out/) });
});
