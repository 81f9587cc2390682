import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startServer } from './testing/server';

const FOLDER = join(process.env.READBACK_TEST_DATA ?? '../shared/data', 'otlp/requests');

// What `readback import` makes of the same files.
const COUNTS = {
  'genai-adk.rewrapped.json': { turn: 1, action: 1, result: 1 },
  'genai-openai-agents.rewrapped.json': { turn: 3, action: 5, result: 5 },
  'genai-pydantic-ai.rewrapped.json': { turn: 1, action: 1, result: 1 },
  'openinference-claude-agent.rewrapped.json': { turn: 3, action: 6, result: 6 },
  'openinference-crewai.jsonl': { action: 41, result: 41 },
  'spec-example-trace.json': {},
  'vercel-ai-toolcall.jsonl': { turn: 11, action: 12, result: 12 },
};

let server;
beforeAll(async () => (server = await startServer()));
afterAll(() => server.stop());

test.each(readdirSync(FOLDER))('%s goes in through /v1/traces once, though sent twice', async (file) => {
  const admin = await server.admin.workspace(file.split('.')[0]);
  const { as_of_seq } = await admin.get('/v1/events');
  const text = readFileSync(join(FOLDER, file), 'utf8');
  const requests = file.endsWith('.jsonl') ? text.trim().split('\n') : [text];
  for (const request of [...requests, ...requests]) expect(await admin.ok('POST', '/v1/traces', request)).toEqual({});

  const counts = {};
  for (const { event } of await admin.all('/v1/events', { after_seq: as_of_seq }))
    counts[event.type] = (counts[event.type] ?? 0) + 1;
  expect(counts).toEqual(COUNTS[file]);
});
