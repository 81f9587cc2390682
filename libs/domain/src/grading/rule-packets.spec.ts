import { controlDefinition } from '@readback/contracts';
import fc from 'fast-check';
import { compileControl } from '../controls/compile';
import { platformDraft } from '../ledger/draft';
import { defining, draft, World } from '../testing/world';

const packet = (relative_pct, template = 'drop') =>
  platformDraft('w', {
    type: 'packet',
    observation: { change: { relative_pct } },
    query: { id: template, parameters: { region: 'eu' } },
  });
const [GOOD, BAD, EMPTY, OTHER] = [packet(-20), packet(5), packet(null), packet(-20, 'other')];
const NOTE = draft({ type: 'turn', run: 'r', turn: 1, role: 'user', text: 'It fell.' });
const EXPLORED = platformDraft('w', { type: 'exploration', sql: 'select 1' });
const ABSENT = packet(-99);
const SOURCES = [GOOD, BAD, EMPTY, OTHER, NOTE, EXPLORED];
const GATE = { template: 'drop', assert: 'packet.observation.change.relative_pct < -10' };

const claiming = (sources, fields = {}) =>
  draft({ as: 'agent', summary: 's', control: 'c', cites: sources.map(({ id }) => ({ event: id })), ...fields });

async function grade(sources, control = { citation: { packet: GATE } }, fields = {}) {
  const world = new World();
  await world.publish(defining({ id: 'c', ...control }), ...SOURCES, claiming(sources, fields));
  const [{ status, findings }] = world.claims.values();
  return [status, ...findings.map(({ code }) => code)].join(' ');
}

test.each([
  ['a packet that passes', [GOOD], 'supported'],
  ['that beside another source', [NOTE, GOOD], 'supported'],
  ['a packet that fails', [BAD], 'contradicted unsupported_citation'],
  ['a good packet beside a bad one', [GOOD, BAD], 'contradicted unsupported_citation'],
  ['a packet on which the gate errs', [GOOD, EMPTY], 'uncertain unverifiable'],
  ["another template's packet", [GOOD, OTHER], 'uncertain untraceable'],
  ['an event that is not there yet', [GOOD, ABSENT], 'uncertain untraceable'],
  ['no packet', [NOTE], 'uncertain untraceable'],
  ['nothing', [], 'uncertain untraceable'],
])('a claim that cites %s', async (_, sources, expected) => {
  expect(await grade(sources)).toBe(expected);
});

test('the gate holds even where the level asks for nothing', async () => {
  expect(await grade([EMPTY], { level: 'claimed', citation: { packet: GATE } })).toBe('uncertain unverifiable');
});

test("the gate ties a packet to the claim's entity", async () => {
  const control = { citation: { packet: { assert: 'packet.query.parameters.region == entity' } } };
  expect(await grade([GOOD], control, { entity: 'eu' })).toBe('supported');
  expect(await grade([GOOD], control, { entity: 'us' })).toBe('contradicted unsupported_citation');
  expect(await grade([GOOD], control)).toBe('uncertain incomplete_claim');
});

test('without a gate a packet is a source, and an exploration is none', async () => {
  expect(await grade([BAD], { citation: {} })).toBe('supported');
  expect(await grade([EXPLORED], { citation: {} })).toBe('uncertain untraceable');
});

test.each(['packet.known_gap == []', 'packet.coverage.rows > 5', 'size(packet.drilldown_examples.rows) > 0'])(
  'the gate %s is refused for its field',
  (assert) => {
    const definition = controlDefinition.parse({ id: 'c', citation: { packet: { assert } } });
    expect(() => compileControl(definition, 1)).toThrow(/^citation\.packet\.assert\[0\]: packet\S* has no field/);
  },
);

test('in any order of arrival, with or without restarts, a claim is supported only while all its packets pass', async () => {
  const cases = fc.subarray([GOOD, BAD, EMPTY, OTHER, NOTE]).chain((cited) => {
    const all = [...SOURCES, claiming(cited)];
    return fc.tuple(fc.constant(cited), fc.shuffledSubarray(all, { minLength: all.length }), fc.boolean());
  });
  const property = fc.asyncProperty(cases, async ([cited, order, forgetful]) => {
    const world = new World(forgetful);
    await world.publish(defining({ id: 'c', citation: { packet: GATE } }));
    for (const event of order) await world.publish(event);
    const statuses = world.history.map(({ text }) => JSON.parse(text).status);
    const passes = cited.includes(GOOD) && cited.every((source) => source === GOOD || source === NOTE);
    expect(statuses.includes('supported')).toBe(passes);
    expect(statuses.at(-1)).toBe(passes ? 'supported' : cited.includes(BAD) ? 'contradicted' : 'uncertain');
  });
  await fc.assert(property, { seed: 7, numRuns: 200 });
});
