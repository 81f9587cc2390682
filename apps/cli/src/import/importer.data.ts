import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { imported } from './testing/imported';

const DATA = process.env.READBACK_TEST_DATA ?? '../shared/data';

// The figures were counted from the files by a separate script. Turns include one for each message that has calls.
const RECORDS = [
  // file, runs, turns, actions, results
  ['transcripts/tau-bench/gpt-4o-airline.json', 200, 4234, 1164, 1164],
  ['transcripts/tau2/gpt-4.1_retail.json', 40, 806, 299, 299],
  ['transcripts/tau2/gpt-4.1_telecom.json', 40, 1116, 207, 207],
  ['transcripts/anthropic/pydantic-ai-parallel.json', 1, 5, 4, 4],
  ['transcripts/anthropic/pydantic-ai-sequential.json', 1, 6, 2, 2],
  ['transcripts/anthropic/pydantic-ai-tool-error.json', 1, 8, 3, 3],
  ['transcripts/anthropic/sdk-092be1de.json', 1, 4, 3, 1],
  ['transcripts/anthropic/sdk-10e53c1d.json', 1, 3, 1, 1],
  ['transcripts/anthropic/sdk-a8ac789b.json', 1, 3, 1, 1],
  ['otlp/requests/genai-adk.rewrapped.json', 1, 1, 1, 1],
  ['otlp/requests/genai-openai-agents.rewrapped.json', 1, 3, 5, 5],
  ['otlp/requests/genai-pydantic-ai.rewrapped.json', 1, 1, 1, 1],
  ['otlp/requests/openinference-claude-agent.rewrapped.json', 1, 3, 6, 6],
  ['otlp/requests/openinference-crewai.jsonl', 7, 0, 41, 41],
  ['otlp/requests/spec-example-trace.json', 0, 0, 0, 0],
  ['otlp/requests/vercel-ai-toolcall.jsonl', 9, 11, 12, 12],
];
const REPORTS = [
  // file, tests, failed, skipped
  ['junit/go-junit-report-001.xml', 5, 1, 2],
  ['junit/jest-junit-empty.xml', 0, 0, 0],
  ['junit/jest-junit.xml', 6, 4, 1],
  ['junit/pytest.xml', 10, 2, 2],
  ['junit/surefire-pulsar-single.xml', 2, 1, 1],
];
const SHOP_DATABASE = 'transcripts/tau2/retail-initial-db.json';

test.each(RECORDS)('%s', async (file, runs, ...counts) => {
  const { items, unused } = await imported([join(DATA, file)]);
  const count = (type) => items.filter((item) => item.type === type).length;
  expect(unused).toEqual([]);
  expect(new Set(items.map((item) => item.run)).size).toBe(runs);
  expect(['turn', 'action', 'result'].map(count)).toEqual(counts);
  expect(count('run_end')).toBe(file.startsWith('transcripts') ? runs : 0);
});

test.each(REPORTS)('%s', async (file, tests, failed, skipped) => {
  const { items } = await imported([join(DATA, file)], { run: 'ci' });
  expect(items[1]).toMatchObject({ ok: false, output: { tests, failed, skipped, errors: 0 } });
});

test('a file that is no transcript is refused', () =>
  expect(imported([join(DATA, SHOP_DATABASE)])).rejects.toThrow('nothing in it is a conversation'));

test('no file is left out', () => {
  const files = ['transcripts', 'otlp', 'junit'].flatMap((folder) =>
    readdirSync(join(DATA, folder), { recursive: true }).map((name) => join(folder, name)),
  );
  const known = [SHOP_DATABASE, ...[...RECORDS, ...REPORTS].map(([file]) => file)];
  expect(files.filter((file) => /\.(jsonl?|xml)$/.test(file)).sort()).toEqual(known.sort());
});
