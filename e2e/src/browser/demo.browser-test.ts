import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Api } from '../testing/api';
import { serve } from '../testing/process';
import {
  button,
  counts,
  link,
  overflow,
  panel,
  PHONE,
  rows,
  section,
  shows,
  useBrowser,
  violations,
  visit,
} from './testing/browser';

const open = useBrowser();
let folder, demo, printed, api, lostWrite;

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'readback-console-'));
  demo = await serve(['--demo', '--data', join(folder, 'data')], {}, /Ctrl-C/);
  printed = /\S+#key=(\S+)/.exec(demo.output());
  api = new Api(demo.url, printed[1]);
  [lostWrite] = await api.all('/v1/claims', { control: 'card-block', level: 'confirmed' });
});
afterAll(async () => {
  await demo?.end();
  await rm(folder, { recursive: true, force: true });
});

const first = async (path, query = {}) => (await api.get(path, { ...query, limit: 1 })).items[0].id;
const downloaded = async (page, name) => {
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, name).click()]);
  return (await readFile(await download.path(), 'utf8'))
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
};

it('opens signed in from the printed link, and leads from the overview to the raw read-back', async () => {
  const page = await open(printed[0]);
  await shows(
    panel(page, 'Needs attention'),
    /Uncertain too long [1-9].*Open questions 1 .*demo_customer_register gave no answer/,
  );
  expect(page.url()).toBe(`${demo.url}/#/`);
  expect(await page.evaluate(() => localStorage.length)).toBe(0);

  await link(panel(page, 'By control'), 'card-block').click();
  await counts(rows(page), 5);
  await link(rows(page).filter({ hasText: 'Confirmed' }), 'Your card has been blocked.').click();
  await shows(panel(page, 'What was tested'), `${lostWrite.assertion} It did not take effect`);
  await shows(
    panel(page, 'System of record'),
    /Expected { "status": "blocked" } Observed { "status": "active" } .*its API/,
  );
  await shows(
    panel(page, 'Evidence'),
    /Claimed .*Reported.* Matching call.* Confirming result.* Verified .*Contradicted/,
  );

  const [read] = lostWrite.findings[0].evidence;
  await link(panel(page, 'Evidence'), read.slice(0, 8)).click();
  await shows(page.getByRole('dialog'), new RegExp(`${read}.*"outcome": "mismatch"`));
  await page.keyboard.press('Escape');
  await counts(page.getByRole('dialog'), 0);
  expect(page.url()).toBe(`${demo.url}/#/claims/${lostWrite.id}`);
});

it.each([
  ['light', undefined, undefined],
  ['dark', PHONE, ['color-contrast', 'target-size', 'scrollable-region-focusable']],
])(
  'shows each view with no accessibility fault and no sideways scroll, in the %s theme',
  async (colorScheme, viewport, rules) => {
    const page = await open(printed[0], { colorScheme, ...(viewport && { viewport }) });
    const views = [
      ['/', 'Latest contradictions'],
      ['/claims?control=card-block', 'Acted on the wrong thing'],
      [`/claims/${lostWrite.id}`, 'Read back again'],
      [`/compare?as_of_seq=${lostWrite.seq}`, 'Grades that have changed since'],
      ['/runs?agent=nobody', 'No runs to show'],
      ['/runs?id=dispute-7731', 'System instructions'],
      ['/questions?status=all', 'Hold them'],
      [`/questions/${await first('/v1/questions')}`, 'Send the answer'],
      ['/packets', 'claims-supported'],
      [`/packets/${await first('/v1/packets')}`, 'Counterchecks'],
      [`/provenance/${lostWrite.id}`, 'Dependents'],
      [`/trail?run=${lostWrite.run}`, 'Export these entries'],
      [`/trail?run=${lostWrite.run}&event=${lostWrite.id}&verify=now`, 'Verified in this browser'],
      ['/replays?control=refund', 'Start the replay'],
      ['/replays?id=Trust the email tool', 'Grades that would change'],
      ['/controls', 'policy-answer'],
      ['/controls?id=refund', 'In force'],
      ['/keys', 'signed in here'],
    ];
    const faults = [];
    for (const [fragment, wanted] of views) {
      await visit(page, fragment, wanted);
      const found = [...(await violations(page, rules)), ...(await page.getByRole('alert').allInnerTexts())];
      if (await overflow(page)) found.push('scrolls sideways');
      faults.push(...found.map((fault) => `${fragment} ${fault}`));
    }
    expect(faults).toEqual([]);
  },
  300_000,
);

it('folds finished work and instructions, and never a contradiction, a refusal or unbound evidence', async () => {
  const page = await open(printed[0], { viewport: { width: 1280, height: 2000 } });
  await visit(page, '/runs?id=dispute-7731', 'System instructions');
  const timeline = panel(page, 'Timeline');
  await shows(
    timeline,
    /Contradicted.*by tomorrow.*The source does not say so.*Rule refund-limit, version 3: Refunds above.*Unbound.*Rule forbidden/,
  );
  expect(await timeline.innerText()).not.toMatch(/never promise|phone_ends/);
  await shows(button(timeline, /notify_hotel/), 'Reported');

  await button(timeline, 'System instructions').click();
  await shows(timeline, 'never promise');
  await button(timeline, /^3 calls, 6 events/).click();
  const calls = await api.all('/v1/events', { run: 'dispute-7731', type: 'action', publisher: 'harness' });
  await shows(timeline, new RegExp(calls.map(({ id, event }) => `${id.slice(0, 8)} ${event.name}`).join('.*')));
});

it('verifies a receipt in the browser, and refuses another key or an entry that was changed on the way', async () => {
  const page = await open(printed[0]);
  await visit(page, `/trail?run=${lostWrite.run}&type=claim`, 'Export these entries');
  await link(page, `Verify entry ${lostWrite.seq}`).click();
  await shows(panel(page, 'Receipt'), 'Verified in this browser');

  const useKey = async (of) => {
    await page.getByLabel('Your copy of the verifier key').fill((await of.request('GET', '/v1/log/key')).text);
    await button(page, 'Use this key').click();
  };
  await useKey(new Api(demo.url, /admin\.key: (\S+)/.exec(demo.output())[1]));
  await shows(panel(page, 'Receipt'), 'Not verified');
  await useKey(api);
  await shows(panel(page, 'Receipt'), /^Verified in this browser.*the key that you gave/);

  const entry = await api.get(`/v1/events/${lostWrite.id}`);
  const json = { ...entry, event: { ...entry.event, summary: 'Your card may be blocked.' } };
  await page.route(`**/v1/events/${lostWrite.id}`, (route) => route.fulfill({ json }));
  await page.reload();
  await shows(panel(page, 'Receipt'), 'Not verified: the receipt proves an entry that is not the one shown');
});

it('exports the filtered entries, and the signed log as of the chosen moment', async () => {
  const page = await open(printed[0]);
  await visit(page, `/trail?run=${lostWrite.run}`, 'Export these entries');
  expect(await downloaded(page, 'Export these entries')).toEqual(await api.all('/v1/events', { run: lostWrite.run }));
  await visit(page, '/trail?as_of_seq=3', 'Not the present');
  const [header, ...entries] = await downloaded(page, 'Export the signed log');
  expect([header.checkpoint.split('\n')[1], entries.length]).toEqual(['4', 4]);
});

it('expands the provenance graph in both directions', async () => {
  const page = await open(printed[0]);
  const [read] = lostWrite.findings[0].evidence;
  const { nodes } = await api.get(`/v1/provenance/${lostWrite.id}`, { depth: 1 });
  const cards = page.locator('.graph-card');
  await visit(page, `/provenance/${read}`, 'Your card has been blocked.');
  await counts(cards, 2);
  await button(page, `Sources of ${lostWrite.id.slice(0, 8)}`).click();
  await counts(cards, nodes.length);
  await button(page, `Dependents of ${nodes.find(({ type }) => type === 'definition').id.slice(0, 8)}`).click();
  await counts(cards.filter({ hasText: 'Your card has been blocked.' }).filter({ hasText: /^Claim/ }), 5);
  const corners = await cards.evaluateAll((all) => all.map((card) => card.parentElement.style.transform));
  expect(new Set(corners).size).toBe(corners.length);
});

it('sets a packet apart from its interpretation, and reruns it', async () => {
  const page = await open(printed[0]);
  await section(page, 'Packets');
  await link(page, 'claims-supported').click();
  const { observation } = await api.get(`/v1/packets/${await first('/v1/packets')}`);
  await shows(panel(page, 'Current against baseline'), `Current ${Number(observation.current_value.toPrecision(3))}%`);
  await shows(panel(page, 'By control'), 'refund');
  await shows(panel(page, 'Gaps and approximation'), 'Window open');
  await shows(panel(page, 'SQL'), 'select c.pos');
  await shows(panel(page, 'Interpretation'), /Not measured.*The likely cause.*Reported/);
  await button(page, 'Rerun').click();
  await shows(page.getByRole('main').getByRole('status'), /^Reproduced/);
});
