import { startServer } from '../testing/server';
import { linkOf, overflow, PHONE, useBrowser, visit } from './testing/browser';

/** Markup that would leave an element, a request or a dialog behind if any of it were parsed. */
const marked = (field) => `${field}"'><img data-leak src=x onerror=alert(1)></textarea><script>alert(1)</script>`;
const LONG = 'w'.repeat(300);
const [run, agent, control, entity, capability, tool] = ['run', 'agent', 'control', 'entity', 'capability', 'tool'].map(
  (field) => marked(field) + LONG,
);
const object = { [marked('name')]: marked('value') };

const open = useBrowser();
let server, ids, sha256;

beforeAll(async () => {
  server = await startServer({
    config: { capabilities: { [capability]: { method: 'event', publisher: marked('publisher') } } },
  });
  const { admin } = server;
  const [api, model] = [await admin.as('admin', marked('publisher')), await admin.as('agent', marked('model'))];
  const check = { capability, expect: { status: marked('expected') }, within: '0s' };
  const definition = { id: control, action: { name: tool }, verification: { after: [check] } };
  await api.apply(definition);
  await api.apply({ ...definition, description: marked('description') });
  const upload = `/v1/artifacts?${new URLSearchParams({ name: marked('file'), url: 'javascript:alert(1)' })}`;
  ({ sha256 } = (await api.request('PUT', upload, marked('bytes'), { 'content-type': 'text/html' })).body);

  const common = { run, agent, scope_key: marked('scope'), metadata: object };
  const [turn] = await api.publish({ ...common, type: 'turn', turn: 1, role: 'user', text: marked('text') + LONG });
  const cites = [
    { url: 'javascript:alert(1)', label: marked('label'), quote: marked('quote') },
    { url: `https://example.com/${marked('url')}` },
    { artifact: sha256 },
    { event: turn.id },
  ];
  const call = { ...common, call_id: marked('call') };
  const question = {
    ...common,
    type: 'question',
    choices: [marked('choice')],
    recipient: marked('recipient'),
    evidence: cites,
  };
  const [claim, open, answered] = await api.publish(
    { ...common, summary: marked('summary') + LONG, control, entity, params: object, cites },
    { ...question, question: marked('question') },
    { ...question, question: marked('answered') },
    { type: 'state', entity, state: { status: marked('state') }, event_ts: '2026-01-01T00:00:00Z' },
    { ...common, type: 'selection', name: marked('selection'), entity },
    { ...call, type: 'action', name: tool, arguments: object },
    { ...call, type: 'result', ok: false, output: object, provider_id: marked('provider_id') },
    { ...call, type: 'approval', approved: false, by: marked('approver') },
    { ...common, type: 'ack', provider: marked('provider'), provider_id: marked('other'), ok: false, body: object },
    {
      ...common,
      type: 'decision',
      outcome: 'refused',
      summary: marked('decision'),
      rule: { id: marked('rule'), version: marked('version'), text: marked('rule text') },
    },
  );
  await api.publish({ type: 'answer', question: answered.id, choice: marked('choice'), text: marked('answer') });
  await model.ok('POST', '/v1/evidence', { ...common, type: 'run_end' });
  await api.claimWhen(claim.id, ({ checks }) => checks[0].outcome === 'mismatch');

  const parameters = {
    window_start: new Date(Date.now() - 3_600_000).toISOString(),
    window_end: new Date().toISOString(),
  };
  const packet = await api.ok('POST', '/v1/packets', { template: 'claim-outcomes', parameters, run, agent });
  await model.publish({ summary: marked('interpretation'), cites: [{ event: packet.id }] });
  await api.ok('POST', '/v1/replays', {
    name: 'marked',
    controls: [{ id: control, action: { name: marked('replayed') } }],
  });
  ids = { claim: claim.id, seq: claim.seq, open: open.id, answered: answered.id, packet: packet.id };
});
afterAll(() => server?.stop());

it('shows markup in every field as text, links only to http(s), and keeps to the width of a phone', async () => {
  const page = await open(linkOf(server.admin), { viewport: { ...PHONE, height: 4_000 } });
  const query = (params) => `?${new URLSearchParams(params)}`;
  const views = [
    ['/', 'agent', 'control', 'summary'],
    [`/claims${query({ run, entity })}`, 'summary', 'run', 'entity'],
    [
      `/claims/${ids.claim}`,
      'label',
      'summary',
      'capability',
      'entity',
      'scope',
      'publisher',
      'quote',
      'name',
      'expected',
      'state',
      'approver',
    ],
    [`/compare?as_of_seq=${ids.seq}`, 'summary'],
    ['/runs', 'run'],
    [
      `/runs${query({ id: run })}`,
      'decision',
      'text',
      'tool',
      'value',
      'provider',
      'rule',
      'version',
      'rule text',
      'model',
    ],
    ['/questions?status=all', 'choice', 'question'],
    [`/questions/${ids.open}`, 'bytes', 'question', 'choice', 'recipient', 'text', 'file'],
    [`/questions/${ids.answered}`, 'answer'],
    [`/packets/${ids.packet}`, 'interpretation', 'agent', 'control'],
    [`/provenance/${ids.claim}`, 'approver'],
    ['/trail', 'selection', 'file', 'answer'],
    [`/trail?event=${ids.claim}`, 'label', 'run'],
    [`/trail?artifact=${sha256}`, 'bytes'],
    ['/controls', 'description', 'control'],
    [`/controls${query({ id: control })}`, 'publisher', 'description'],
    [`/replays${query({ control })}`, 'control'],
    ['/replays?id=marked', 'replayed'],
    ['/keys', 'model', 'publisher'],
  ];
  // JSON, on screen, escapes the quotation mark.
  const literal = (field) => new RegExp(`${field}\\\\?"'><img data-leak`);
  for (const [fragment, ...fields] of views) {
    for (const field of fields) await visit(page, fragment, literal(field));
    const hrefs = await page.locator('a[href]').evaluateAll((links) => links.map(({ href }) => href));
    expect({
      fragment,
      leaks: await page.locator('[data-leak], body script').count(),
      hrefs: hrefs.filter((href) => !/^https?:/.test(href)),
      alerts: await page.getByRole('alert').allInnerTexts(),
      overflow: await overflow(page),
    }).toEqual({ fragment, leaks: 0, hrefs: [], alerts: [], overflow: 0 });
  }
}, 240_000);
