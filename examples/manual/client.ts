// The SDK calls that the manual shows. A test runs them, and plays the reviewer.
import { Readback } from '@readback/sdk';

const readback = new Readback({ url: process.env.READBACK_URL!, key: process.env.READBACK_KEY! });
const page = '<p>Refunds arrive within five days.</p>';

// #region artifacts
const { sha256 } = await readback.artifacts.put(page, { name: 'policy.html', media_type: 'text/html' });
console.log(await (await readback.artifacts.get(sha256)).text());
// #endregion

// #region questions
const asked = await readback.questions.ask({
  question: 'Refund order 7?',
  evidence: [{ artifact: sha256 }],
  choices: ['yes', 'no'],
  timeout_ms: 600_000,
});
const { answer } = await readback.questions.closed(asked);
if (answer?.choice === 'yes') console.log('Refunding.');
// #endregion

// #region changes
for await (const change of readback.changes.follow({ run: 'conv-7', after_seq: -1 })) {
  if (change.event !== 'grade') continue;
  console.log(change.data.status, change.data.summary);
  if (change.data.status === 'supported') break;
}
// #endregion
