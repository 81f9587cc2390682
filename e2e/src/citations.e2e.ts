import { createHash } from 'node:crypto';
import { startServer } from './testing/server';

let server, api, agent;
beforeAll(async () => {
  server = await startServer();
  api = server.admin;
  agent = await api.as('agent');
  await api.apply({ id: 'sourced', citation: { contains: '{entity}' } }, { id: 'cited', citation: {} });
}, 120_000);
afterAll(() => server?.stop(), 60_000);

const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');
const upload = (by, bytes) => by.ok('PUT', '/v1/artifacts', Buffer.from(bytes));
const POLICY = 'Policy for plan_gold.\nRefunds take   five days.';
const [TRUE, FALSE] = ['Refunds take five days', 'Refunds take two days'];

const gradeOf = ({ status, level, missing, findings }) => ({
  status,
  level,
  missing,
  findings: [...new Set(findings.map(({ code }) => code))].sort(),
});
const isRead = ({ findings }) => findings.every(({ code }) => code !== 'awaiting_verification');
const gradeWhenRead = async ({ id }) => gradeOf(await api.claimWhen(id, isRead));

const SUPPORTED = { status: 'supported', level: 'observed', missing: [], findings: [] };
const lacking = (status, ...findings) => ({ status, level: 'claimed', missing: ['citation'], findings });
const UNSUPPORTED = lacking('contradicted', 'unsupported_citation');
const [MISSING, LINK] = [{ artifact: 'f'.repeat(64) }, { url: 'https://example.org/policy' }];

const RULES = [
  ['the quote and the entity are there', { quote: TRUE }, SUPPORTED],
  ['the entity is there, and nothing is quoted', {}, SUPPORTED],
  ['the control asks only for a source', { control: 'cited', entity: 'plan_tin' }, SUPPORTED],
  ['the quote is not there', { quote: FALSE }, UNSUPPORTED],
  ['the entity is not there', { quote: TRUE, entity: 'plan_tin' }, UNSUPPORTED],
  [
    'another source, not at hand, may have the entity',
    { entity: 'plan_tin', also: MISSING },
    lacking('uncertain', 'untraceable'),
  ],
  ['a URL may have the entity', { entity: 'plan_tin', also: LINK }, lacking('uncertain')],
  ['one source holds and another is missing', { also: MISSING }, { ...SUPPORTED, findings: ['untraceable'] }],
  ['the claim names no entity', { entity: null }, lacking('uncertain', 'incomplete_claim')],
  ["the source is an agent's", { quote: TRUE, byAgent: true }, lacking('uncertain')],
  ["an agent's source lacks the quote", { quote: FALSE, byAgent: true }, UNSUPPORTED],
  ['no control, and a true quote', { quote: TRUE, control: null }, { status: 'unchecked', findings: [] }],
  [
    'no control, and a false quote',
    { quote: FALSE, control: null },
    { status: 'contradicted', findings: ['unsupported_citation'] },
  ],
];

/** Each gives a citation of a source with some text, and the way to publish that source. */
const SOURCES = {
  artifact: (text, by) => ({ cite: { artifact: sha256(text) }, publish: () => upload(by, text) }),
  event(text, by) {
    // With its members in order, this is the canonical form.
    const event = { role: 'user', run: 'sources', text, turn: 1, type: 'turn' };
    const origin = by === agent ? { publisher: 'agent', role: 'agent' } : { publisher: 'admin', role: 'admin' };
    return {
      cite: { event: sha256(JSON.stringify({ event, ...origin, workspace: 'default' })) },
      publish: () => by.publish(event),
    };
  },
};

describe.each(Object.keys(SOURCES))('a cited %s', (kind) => {
  test.concurrent.each(RULES)(
    '%s, whichever comes first',
    async (name, { quote, also, byAgent, ...fields }, expected) => {
      for (const sourceFirst of [true, false]) {
        const { cite, publish } = SOURCES[kind](`${POLICY} ${sha256(name + sourceFirst)}`, byAgent ? agent : api);
        const cites = [{ ...cite, quote }, ...(also ? [also] : [])];
        if (sourceFirst) await publish();
        const [claim] = await agent.publish({
          summary: name,
          control: 'sourced',
          entity: 'plan_gold',
          cites,
          ...fields,
        });
        if (!sourceFirst) {
          const early = await gradeWhenRead(claim);
          expect(early.findings).toContain('untraceable');
          expect(early.status).toMatch(/uncertain|unchecked/);
          await publish();
        }
        expect(await gradeWhenRead(claim)).toMatchObject(expected);
      }
    },
  );
});

async function graded(...cites) {
  const [claim] = await agent.publish({ summary: 'So it says.', control: 'sourced', entity: 'plan_gold', cites });
  return { ...claim, grade: await gradeWhenRead(claim) };
}

test('a URL alone is untraceable, and a run counts that apart from an unsupported citation', async () => {
  expect((await graded({ ...LINK, quote: FALSE })).grade).toEqual(lacking('uncertain', 'untraceable'));
  const { sha256: artifact } = await upload(api, POLICY);
  const cites = [MISSING, { event: MISSING.artifact }, { artifact, quote: FALSE }];
  const claims = await agent.publish(...cites.map((cite) => ({ summary: 'x', run: 'counted', cites: [cite] })));
  await Promise.all(claims.map(gradeWhenRead));
  expect((await api.get('/v1/runs/counted')).counts).toMatchObject({ untraceable: 2, unsupported_citation: 1 });
});

test("an agent's source counts once trusted code has uploaded the same bytes", async () => {
  const text = `${POLICY} Fetched by the model.`;
  const claim = await graded({ artifact: (await upload(agent, text)).sha256, quote: TRUE });
  expect(claim.grade).toEqual(lacking('uncertain'));
  await upload(api, text);
  expect(await gradeWhenRead(claim)).toEqual(SUPPORTED);
});

test('one source with the entity is enough, but no source excuses a false quote', async () => {
  const [policy, other] = [await upload(api, POLICY), await upload(api, 'Opening hours')];
  expect((await graded({ artifact: other.sha256 }, { artifact: policy.sha256 })).grade).toEqual(SUPPORTED);
  const { grade } = await graded({ artifact: other.sha256, quote: TRUE }, { artifact: policy.sha256 });
  expect(grade).toMatchObject({ status: 'contradicted', findings: ['unsupported_citation'] });
});

test('a quote is found at the end of a large page, also through an event that stands for the page', async () => {
  const page = await upload(api, `${'<p>Filler.</p>\n'.repeat(300_000)}plan_gold: Refunds <b>take</b>&nbsp;five days`);
  const cites = [{ artifact: page.sha256, label: 'output' }];
  const [result] = await api.publish({ type: 'result', run: 'large', call_id: 'fetch', cites });
  const sources = [{ artifact: page.sha256 }, { event: page.id }, { event: result.id }];
  for (const source of sources) expect((await graded({ ...source, quote: TRUE })).grade).toEqual(SUPPORTED);
});

test('a source that is no text accuses nobody, and is not waited for', async () => {
  const { id, grade } = await graded({ artifact: (await upload(api, '%PDF-1.7\n\0\x01')).sha256, quote: TRUE });
  expect(grade).toEqual(lacking('uncertain', 'unverifiable'));
  expect((await api.get(`/v1/claims/${id}`)).settled).toBe(true);
});
