import { LIMITS } from '@readback/contracts';
import { createHmac } from 'node:crypto';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { brotliCompressSync, constants, deflateSync, gzipSync } from 'node:zlib';
import { runOffline } from './testing/command';
import { startServer } from './testing/server';

const CAPPED = { NODE_OPTIONS: '--max-old-space-size=400' };
const MIB = 2 ** 20;
const providers = { hub: { scheme: 'github', secret: 'secret', provider_id: 'body.id' } };

let server, admin, folder;
beforeAll(async () => {
  ({ admin } = server = await startServer({ config: { providers }, env: CAPPED }));
  folder = await mkdtemp(join(tmpdir(), 'readback-limits-'));
});
afterAll(() => Promise.all([server.stop(), rm(folder, { recursive: true })]));

const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
const latin1 = (text) => Buffer.from(text, 'latin1');
const signed = (body) => ({
  'x-hub-signature-256': `sha256=${createHmac('sha256', 'secret').update(body).digest('hex')}`,
});
const PROTOBUF = { 'content-type': 'application/x-protobuf' };

/** The status, and the cause if anything was refused. */
async function post(path, body, headers = {}) {
  const answer = await admin.request('POST', path, body, {
    ...(path.includes('webhooks') && signed(body)),
    ...headers,
  });
  const cause = answer.status < 300 ? (answer.body?.rejected?.[0]?.message ?? 'accepted') : answer.text;
  return `${answer.status === 202 ? 200 : answer.status} ${cause}`;
}
const publish = (body, headers?) => post('/v1/evidence', body, headers);

describe('an item', () => {
  it.each([
    [
      'an event',
      LIMITS.eventBytes - 200,
      15 * MIB,
      (n) => ({ summary: 's', metadata: { a: 'x'.repeat(n) } }),
      /1 MiB|1048576/,
    ],
    [
      'nesting',
      LIMITS.eventDepth - 2,
      500_000,
      (n) => `{"summary":"s","metadata":{"a":${nested(n)}}}`,
      /nested more than 64/,
    ],
    [
      'a name',
      LIMITS.nameBytes / 2,
      4 * MIB,
      (n) => ({ summary: 's', run: 'é'.repeat(n) }),
      /run: must be at most 512 bytes/,
    ],
    [
      'a summary',
      LIMITS.summaryBytes / 2,
      4 * MIB,
      (n) => ({ summary: 'é'.repeat(n) }),
      /summary: must be at most 16384/,
    ],
    [
      'quotes',
      LIMITS.quotes,
      10_000,
      (n) => ({ summary: 's', cites: times(n, (at) => ({ event: 'a'.repeat(64), quote: `${at}` })) }),
      /100/,
    ],
    ['items', LIMITS.requestItems, 400_000, (n) => times(n, () => ({ summary: 'the same' })), /^413 .*10000 items/],
  ])('is held to the limit on %s', async (_what, under, over, make, cause) => {
    expect(await publish(make(under))).toBe('200 accepted');
    expect(await publish(make(over))).toMatch(cause);
  });

  it.each([
    ['citations', () => `{"summary":"s","cites":[${'0,'.repeat(7 * MIB)}0]}`],
    ['choices', () => `{"type":"question","choices":[${'0,'.repeat(400_000)}0]}`],
    ['fields', () => `{${times(200_000, (n) => `"f${n}":0`)}}`],
  ])('with a great many wrong %s is refused', async (_what, make) => {
    expect(await publish(make())).toMatch(/^200 (?!accepted)|^413/);
  });
});

describe('a request', () => {
  const WAYS = ['/v1/evidence', '/v1/definitions', '/mcp', '/v1/webhooks/hub', '/v1/traces'];

  it('may be as large as the limit', async () => {
    const gzipped = { 'content-encoding': 'gzip' };
    expect(await publish(gzipSync('{"summary":"s"}'.padEnd(LIMITS.requestBytes)), gzipped)).toBe('200 accepted');
    expect(await post('/v1/traces', gzipSync('{}'.padEnd(LIMITS.otlpRequestBytes)), gzipped)).toBe('200 accepted');
    expect(await publish(' '.repeat(LIMITS.requestBytes + 1))).toMatch(/^413 .*16 MiB/);
  });

  it('is not inflated past it', async () => {
    const zeros = Buffer.alloc(LIMITS.otlpRequestBytes + 1);
    const bombs = {
      gzip: Buffer.concat(Array(100).fill(gzipSync(zeros))),
      deflate: deflateSync(zeros),
      br: brotliCompressSync(zeros, { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } }),
    };
    for (const path of WAYS)
      for (const [encoding, bomb] of Object.entries(bombs))
        expect(await post(path, bomb, { 'content-encoding': encoding })).toMatch(/^413 .*after inflating/);
  });

  it.each([
    ['deep', () => nested(8 * MIB)],
    ['wide', () => `[${'{},'.repeat(5 * MIB)}{}]`],
  ])('of brackets alone, %s, is refused before it is parsed', async (_shape, make) => {
    const body = make();
    for (const path of WAYS) expect(await post(path, body)).toMatch(/^4.*opening brackets/);
    expect(await post('/v1/traces', body, PROTOBUF)).toMatch(/^413 .*opening brackets/);
  });

  it('with a great many wrong definitions is refused', async () => {
    expect(await post('/v1/definitions', `{"controls":[${'0,'.repeat(7 * MIB)}0]}`)).toMatch(/^4/);
  });

  it('that is not UTF-8 is refused', async () => {
    for (const path of WAYS) expect(await post(path, latin1('{"id":"caf\xe9"}'))).toMatch(/^400 .*UTF-8/);
    expect(await post('/v1/webhooks/hub', 'payload=%22caf%E9%22')).toMatch(/^400 .*UTF-8/);
    const named = Buffer.from([0x0a, 7, 0x12, 5, 0x12, 3, 0x2a, 1, 0xe9]);
    expect(await post('/v1/traces', named, PROTOBUF)).toMatch(/^400 .*utf-8/is);
    for (const path of ['/v1/runs/caf%E9', '/v1/claims?run=caf%E9', '/v1/artifacts?name=%ED%A0%80'])
      expect([path, (await admin.request('GET', path)).status]).toEqual([path, 400]);
  });

  it.each([
    ['/v1/events', LIMITS.pageItems],
    ['/v1/provenance/:id', LIMITS.graphNodes],
  ])('to %s may ask for %i and no more', async (path, limit) => {
    const [{ id }] = await admin.publish({ summary: 'A node.' });
    const get = (count) => admin.request('GET', `${path.replace(':id', id)}?limit=${count}`);
    expect((await get(limit)).status).toBe(200);
    expect((await get(1e9)).body.detail).toMatch(new RegExp(`^limit: .*${limit}`));
  });
});

describe('a control', () => {
  it('may loop within its steps, and past them decides nothing', async () => {
    await admin.apply({ id: 'pairs', action: { name: 'sort', assert: 'arguments.all(a, arguments.all(b, a == b))' } });
    const findings = async (size) => {
      const call = { run: `pairs-${size}`, call_id: 'c' };
      const [{ id }] = await admin.publish(
        { summary: 'Sorted.', run: call.run, control: 'pairs' },
        { ...call, type: 'action', name: 'sort', arguments: Array(size).fill(1) },
        { ...call, type: 'result', ok: true },
      );
      return (await admin.claimWhen(id, ({ settled }) => settled)).findings;
    };
    expect(await findings(300)).toEqual([]);
    expect(await findings(200_000)).toMatchObject([
      { code: 'ambiguous', message: expect.stringContaining('1000000 steps') },
    ]);
  });

  it.each([
    ['parentheses', 30, 2_000, (n) => ({ assert: `${'('.repeat(n)}true${')'.repeat(n)}` }), /action.assert: /],
    ['repeats', 9, 60, (n) => ({ says: 'a{1000}'.repeat(n) }), /more than 10000 instructions/],
    ['nested repeats', 10, 1_000, (n) => ({ says: `((a{${n}}){${n}}){${n}}` }), /invalid repeat count/],
  ])('may have many %s, but not any number', async (id, under, over, make, cause) => {
    const apply = ({ assert, says }) =>
      post('/v1/definitions', { controls: [{ id, action: { name: 'a', assert }, claims_from: { says } }] });
    expect(await apply(make(under))).toBe('200 accepted');
    expect(await apply(make(over))).toMatch(cause);
  });

  it('may match the whole of the longest turn, or every word of it', async () => {
    const own = await admin.workspace('matches');
    const action = { name: 'pay' };
    await own.apply(
      { id: 'whole', action, claims_from: { says: '(?s)Paid(?P<entity>.*)' } },
      { id: 'each', action, claims_from: { says: '(?P<entity>o\\d+)' } },
    );
    await own.publish({
      type: 'turn',
      run: 'r',
      turn: 1,
      role: 'assistant',
      text: `Paid ${times(130_000, (n) => `o${n}`)}`,
    });
    const claims = await own.all('/v1/claims', { limit: 1_000 });
    expect(claims.length).toBeGreaterThan(200);
    expect(claims.filter(({ summary }) => /^Paid|^Further claims/.test(summary))).toHaveLength(2);
  });
});

describe('a file', () => {
  async function command(name, content, ...args) {
    const path = join(folder, name);
    await writeFile(path, content);
    const { code, stdout, stderr } = await runOffline(
      { ...CAPPED, READBACK_URL: server.url, READBACK_KEY: server.key },
      ...args,
      path,
    );
    return `${code} ${stderr.replaceAll(`${folder}/`, '')}${stdout}`;
  }
  const doubling = (step) =>
    `a0: &a0 { x: 1 }\n${times(60, (n) => `a${n + 1}: &a${n + 1} ${step(`*a${n}`)}\n`).join('')}`;
  const IMPORT = ['import', '--run', 'ci'];

  it('may share one anchor among many controls, and leave a description empty', async () => {
    const others = times(300, (n) => `  - { id: shared-${n}, action: *pay }\n`).join('');
    const yaml = `controls:\n  - id: shared\n    description:\n    action: &pay { name: pay }\n${others}`;
    expect(await command('shared.yaml', yaml, 'apply')).toMatch(/^0 .*shared-299/s);
  });

  it.each([
    [
      'aliases.yaml',
      () => doubling((alias) => `[${alias}, ${alias}]`),
      ['apply'],
      /aliases.yaml:\d+: with its aliases written out/,
    ],
    [
      'merges.yaml',
      () => doubling((alias) => `{ <<: [${alias}, ${alias}] }`),
      ['apply'],
      /with its aliases written out/,
    ],
    ['deep.yaml', () => `controls: ${nested(50_000)}`, ['apply'], /deep.yaml:1: nested more than 64 deep/],
    ['tokens.yaml', () => `controls: ${nested(7 * MIB)}`, ['apply'], /tokens.yaml has more than 500000 YAML tokens/],
    ['latin.yaml', () => latin1('controls:\n  - id: caf\xe9'), ['apply'], /latin.yaml:2: not valid UTF-8/],
    ['deep.json', () => nested(30 * MIB), ['publish'], /deep.json:1: nested more than 512 deep/],
    ['empty.jsonl', () => '\n', ['publish'], /empty.jsonl holds no items/],
    [
      'laughs.xml',
      () =>
        `<!DOCTYPE t [<!ENTITY e0 "ha">${times(40, (n) => `<!ENTITY e${n + 1} "&e${n};&e${n};">`).join('')}]><testsuite name="&e40;"/>`,
      IMPORT,
      /has a DOCTYPE/,
    ],
    [
      'outside.xml',
      () => `<!DOCTYPE t [<!ENTITY e SYSTEM "file://${folder}/latin.yaml">]><testsuite>&e;</testsuite>`,
      IMPORT,
      /has a DOCTYPE/,
    ],
    [
      'deep.xml',
      () => '<testsuite>'.repeat(100_000) + '</testsuite>'.repeat(100_000),
      IMPORT,
      /deep.xml: not a JUnit report: .*nest/,
    ],
    ['long.xml', () => '<testsuite/>'.padEnd(LIMITS.junitBytes + 1), IMPORT, /long.xml is past the limit of \d+ MiB/],
    ['latin.xml', () => latin1('<testsuite name="caf\xe9"/>'), IMPORT, /latin.xml:1: not valid UTF-8/],
  ])('such as %s is refused with the cause', async (name, make, args, cause) => {
    const outcome = await command(name, make(), ...args);
    expect(outcome).toMatch(cause);
    expect(outcome).toMatch(/^2 /);
  });
});
