import { Api } from '../testing/api';
import { eventually } from '../testing/eventually';
import { startServer } from '../testing/server';
import {
  button,
  counts,
  link,
  linkOf,
  panel,
  rows,
  section,
  shows,
  useBrowser,
  violations,
  visit,
} from './testing/browser';

const open = useBrowser();
let server;
beforeAll(async () => {
  server = await startServer({
    config: { capabilities: { feed: { method: 'event', publisher: 'admin', workspace: 'again' } } },
  });
});
afterAll(() => server?.stop());

const SEND = { id: 'send', action: { name: 'send' } };
const call = (run, call_id = 'c', more = {}) => [
  { type: 'action', run, call_id, name: 'send', ...more },
  { type: 'result', run, call_id, ok: true },
];
const heading = (page) => page.locator('.heading');
const banner = (page) => page.getByRole('banner');

it('asks for a key, refuses a wrong one, and works by keyboard alone', async () => {
  const page = await open(server.url);
  const signIn = async (key) => {
    await page.getByLabel('Key').focus();
    await page.keyboard.insertText(key);
    await page.keyboard.press('Enter');
  };
  await signIn('rb_wrong');
  await shows(page.getByRole('alert'), /key/i);
  expect(await violations(page)).toEqual([]);
  await signIn(server.key);
  await shows(heading(page), 'Overview');

  const focused = () => page.evaluate(() => document.activeElement.textContent);
  for (let presses = 0; presses < 30 && (await focused()) !== 'Keys'; presses++) await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await shows(heading(page), 'Keys');
  await page.keyboard.press('Tab');
  expect(await page.evaluate(() => document.activeElement.closest('main') !== null)).toBe(true);

  await button(page, 'Switch theme').press('Enter');
  await page.reload();
  await shows(heading(page), 'Keys');
  expect(await page.evaluate(() => getComputedStyle(document.documentElement).colorScheme)).toBe('dark');
  await button(page, 'Sign out').press('Enter');
  await page.reload();
  await shows(page.getByRole('heading'), 'Sign in');
});

it('shows an empty workspace how to publish, and then updates by itself', async () => {
  const api = await server.admin.workspace('empty');
  const page = await open(linkOf(api));
  for (const [name, empty] of Object.entries({
    Claims: 'no claims',
    Runs: 'No runs',
    Questions: 'No question',
    Packets: 'no packets',
    Replays: 'no replays',
    Controls: 'no controls',
  })) {
    await section(page, name);
    await shows(page.getByRole('main'), empty);
  }
  await section(page, 'Overview');
  const [, body] = /-d '(.*)'/.exec(await panel(page, 'Publish the first claim').innerText());
  await api.ok('POST', '/v1/evidence', body);
  await shows(panel(page, 'By agent'), 'No agent 1 ');

  await api.apply(SEND);
  await api.publish({ summary: 'It is sent', control: 'send', run: 'r' }, { type: 'run_end', run: 'r' });
  await shows(panel(page, 'Needs attention'), 'Contradicted 1 50% of 2 claims');
  await shows(panel(page, 'Latest contradictions'), 'It is sent');
  const plot = link(page, /^Claims over time/);
  await plot.press('ArrowLeft');
  await shows(panel(page, 'Outcomes over time'), /From \d\d:\d\d 1 contradicted/);
  await plot.press('Enter');
  await shows(rows(page), 'It is sent');
  expect(page.url()).toMatch(/#\/claims\?from=.*&to=/);
});

it('keeps search and filters in the address, and pages', async () => {
  const api = await server.admin.workspace('filters');
  await api.apply(SEND);
  const notes = Array.from({ length: 60 }, (_, at) => ({
    summary: `Invoice ${at} was filed`,
    agent: at < 2 ? 'a&b=c' : 'other',
  }));
  await api.publish(
    ...notes,
    { summary: 'The invoice is sent', control: 'send', agent: 'a&b=c' },
    { summary: 'Lunch', agent: 'a&b=c' },
  );
  const page = await open(linkOf(api));
  await section(page, 'Claims');
  await counts(rows(page), 50);
  await button(page, 'Show more').click();
  await counts(rows(page), 62);

  await button(page, 'More filters').click();
  await page.getByLabel('Agent').fill('a&b=c');
  await button(page, 'Apply').click();
  await counts(rows(page), 4);
  await page.getByLabel('Search claims').fill('invoices');
  await counts(rows(page), 3);
  await page.getByLabel('Status').selectOption('unchecked');
  await counts(rows(page), 2);
  expect(page.url()).toBe(`${server.url}/#/claims?agent=a%26b%3Dc&q=invoices&status=unchecked`);

  await page.reload();
  await counts(rows(page), 2);
  expect(await page.getByLabel('Search claims').inputValue()).toBe('invoices');
  await page.goBack();
  await counts(rows(page), 3);
});

it('reads back again, and travels to what was known before', async () => {
  const api = await server.admin.workspace('again');
  const state = (status, event_ts) => ({ type: 'state', entity: 'card_1', state: { status }, event_ts });
  await api.apply({
    id: 'block',
    verification: { after: [{ capability: 'feed', expect: { status: 'blocked' }, within: '0s' }] },
  });
  const [, { id }] = await api.publish(state('blocked', '2026-01-01T00:00:00Z'), {
    summary: 'Blocked',
    control: 'block',
    entity: 'card_1',
  });
  const { graded_seq } = await api.claimWhen(id, ({ status }) => status === 'supported');
  await api.publish(state('active', '2026-01-02T00:00:00Z'));

  const page = await open(linkOf(api));
  await visit(page, `/claims/${id}`, 'Supported');
  await button(page, 'Read back again').click();
  await shows(panel(page, 'What was tested'), 'It was undone later');
  await api.publish({ summary: 'It is active again', supersedes: id });
  await shows(panel(page, 'Corrections'), /Superseded by .*It is active again/);

  await link(panel(page, 'History'), `See as of #${graded_seq}`).click();
  await shows(banner(page), new RegExp(`Not the present .* entry #${graded_seq} `));
  await shows(panel(page, 'Then and now'), 'Then Supported Verified Now Contradicted');
  expect(await button(page, 'Read back again').count()).toBe(0);
  await section(page, 'Overview');
  await shows(panel(page, 'Needs attention'), 'Contradicted 0 0% of 1 claim');
  await link(page, 'Compare with now').click();
  await shows(rows(page), /Blocked .*Supported Verified Contradicted/);

  await button(page, /^As of/).click();
  await page.getByRole('slider').press('ArrowLeft');
  await shows(banner(page), `entry #${graded_seq - 1} Compare`);
  expect(await violations(page)).toEqual([]);
  await page.getByLabel('Time, in your zone').fill('2020-02-03T04:05:06');
  await button(page, 'Go').click();
  await shows(banner(page), 'as of Feb 3, 2020, 04:05:06 UTC before the first entry');
  await link(page, 'Back to now').click();
  await shows(banner(page), /^Live/);
});

it('shows the differences between versions, and which grades a changed control would move', async () => {
  const api = await server.admin.workspace('replay');
  await api.apply({ ...SEND, valid_for: '1h' });
  await api.apply(SEND);
  await api.publish(
    ...call('once'),
    ...call('twice', 'a'),
    ...call('twice', 'b'),
    ...['once', 'twice'].map((run) => ({ run, control: 'send', summary: `Sent ${run}` })),
  );
  const page = await open(linkOf(api));
  await section(page, 'Controls');
  await link(page, 'send').click();
  await shows(page.locator('ins'), 'valid_for: 24h');
  expect(await page.locator('ins, del').allInnerTexts()).toEqual(['valid_for: 1h', 'valid_for: 24h']);

  await link(page, 'Try a change in a replay').click();
  const editor = page.getByLabel('Controls to try');
  const yaml = await eventually(() => editor.inputValue(), Boolean);
  await page.getByLabel('Name', { exact: true }).fill('Only once');
  await editor.fill(yaml.replace('once: false', 'onse: true'));
  await button(page, 'Start the replay').click();
  await shows(page.getByRole('alert'), 'onse');
  await editor.fill(yaml.replace('once: false', 'once: true'));
  await button(page, 'Start the replay').click();
  await shows(
    panel(page, 'Grades that would change'),
    /1 difference .*Sent twice .*Supported .*Contradicted .*Done more than once/,
  );

  await link(page, 'Browse the console in this replay').click();
  await shows(banner(page), 'Replay “Only once”');
  await shows(panel(page, 'Needs attention'), 'Contradicted 1 ');
  await link(page, 'See its differences').click();
  await button(page, 'Drop').click();
  await shows(page.getByRole('main'), 'There are no replays');
  await shows(banner(page), /^Live/);
});

it("records a reviewer's answer, and offers a reader none", async () => {
  const api = await server.admin.workspace('questions');
  const [turn] = await api.publish({ type: 'turn', run: 'r', turn: 1, role: 'user', text: 'Refund me, please' });
  const [{ id }] = await api.publish({
    type: 'question',
    question: 'Refund?',
    choices: ['Yes', 'No'],
    evidence: [{ event: turn.id }],
  });
  const reader = await open(linkOf(await api.as('reader')));
  await visit(reader, `/questions/${id}`, 'Answering needs a reviewer');
  expect(await button(reader, 'Send the answer').isDisabled()).toBe(true);

  const page = await open(linkOf(await api.as('reviewer')));
  await link(page, /^Open questions 1/).click();
  await link(page, 'Refund?').click();
  await shows(panel(page, 'Evidence'), 'Refund me, please');
  await page.getByLabel('No', { exact: true }).check();
  await page.getByLabel('Note').fill('Out of policy');
  await button(page, 'Send the answer').click();
  await shows(panel(reader, 'Answer'), 'Choice No Note Out of policy By reviewer');
});

it('creates a key that works, and signs its holder out when it is revoked', async () => {
  const page = await open(linkOf(await server.admin.workspace('keys')));
  await section(page, 'Keys');
  await page.getByLabel('Publisher name').fill('bot');
  await button(page, 'Create the key').click();
  const held = new Api(server.url, await panel(page, 'Create a key').locator('code').innerText());
  const holder = await open(linkOf(held));
  await shows(holder.getByRole('navigation'), /^Claims Questions Packets Audit trail$/);
  await visit(holder, '/runs', 'this key has the role agent');

  const row = rows(page).filter({ hasText: /^bot/ });
  await button(row, 'Revoke').click();
  expect((await held.get('/v1/whoami')).role).toBe('agent');
  await button(row, 'Revoke for good').click();
  await shows(row, 'Revoked');
  await shows(holder.getByRole('heading'), 'Sign in');
});

it('says that it is loading, what went wrong, and when it is not live', async () => {
  const api = await server.admin.workspace('errors');
  const page = await open(linkOf(api));
  await visit(page, `/claims/${'0'.repeat(64)}`, 'No claim has this id');
  await visit(page, '/claims?as_of=yesterday', 'must be a date');
  await visit(page, '/nowhere', 'There is no such page');

  let cut;
  const isCut = new Promise((resolve) => (cut = resolve));
  await page.route('**/v1/**', (route) => isCut.then(() => route.abort()).catch(() => 'the page gave the request up'));
  await section(page, 'Claims');
  await page.getByRole('status', { name: 'Loading' }).waitFor();
  cut();
  await api.publish({ summary: 'Said in the outage' });
  await shows(page.getByRole('alert'), 'No answer from');
  await shows(banner(page), 'Not connected');
  await page.unrouteAll();
  await shows(rows(page), 'Said in the outage');
  await shows(banner(page), /^Live/);
});

it('draws only what is in view of a run of 10,000 events, and finds its contradiction', async () => {
  const api = await server.admin.workspace('long');
  await api.apply({ id: 'other', action: { name: 'other' } });
  const run = '../long run/100%';
  const turns = Array.from({ length: 3_333 }, (_, turn) => [
    { type: 'turn', run, turn, role: 'user', text: `Message ${turn}.` },
    ...call(run, `c${turn}`, { turn }),
  ]);
  await api.publish(...turns.flat());
  await api.publish(
    { run, turn: 2_000, control: 'other', summary: 'The other thing is done' },
    { type: 'run_end', run },
  );
  const page = await open(linkOf(api));
  await section(page, 'Runs');
  await link(page, run).click();
  await shows(heading(page), '10,001 events');
  const timeline = panel(page, 'Timeline');
  await button(page, 'Unfold all work').click();
  await button(page, 'Next contradiction').click();
  await shows(timeline, /Message 2000\..*The other thing is done/);
  expect(await timeline.getByRole('listitem').count()).toBeLessThan(80);

  await api.publish({ type: 'turn', run, turn: 4_000, role: 'user', text: 'One more.' });
  await shows(heading(page), '10,002 events');
  await eventually(
    () => page.keyboard.press('End').then(() => timeline.innerText()),
    (text) => text.includes('One more.'),
  );
});
