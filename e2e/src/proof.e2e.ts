import { Readback, verifyCheckpoint, verifyConsistency, verifyReceipt } from '@readback/sdk';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { runCommand } from './testing/command';
import { AWKWARD, blockedCard, textOf, writeHistory } from './testing/history';
import { checkExport, checkReceipt, openCheckpoint } from './testing/own-verifier';
import { startServer } from './testing/server';

let server, admin, key, history;
beforeAll(async () => {
  server = await startServer();
  admin = await server.admin.workspace('Acme');
  history = await writeHistory(admin);
  key = await textOf(admin, '/v1/log/key');
});
afterAll(() => server.stop());

const pathOf = (name) => join(server.data, name);

test('a verifier that shares no code with Readback accepts the receipt of every entry, and the export', async () => {
  const entries = await admin.all('/v1/events');
  for (const { id, event, publisher, role } of entries) {
    const proven = checkReceipt(await admin.get(`/v1/events/${id}/receipt`), key);
    expect(proven).toEqual({ event, publisher, role, workspace: 'Acme' });
  }
  const exported = await textOf(admin, '/v1/log/export');
  expect(checkExport(exported, key)).toBe(entries.length);
  expect(() => checkExport(exported.replace('Corrected', 'Concocted'), key)).toThrow();
});

test('the SDK proves entries that were published a moment ago, many at once', async () => {
  const client = new Readback(await server.admin.workspace('sdk'));
  const own = await client.log.key();
  const proven = Array.from({ length: 20 }, async (_, at) => {
    const { id } = await client.record({ summary: `${AWKWARD} ${at}` });
    expect(verifyReceipt(await client.log.receipt(id), own).entry).toMatchObject({
      id,
      event: { summary: `${AWKWARD} ${at}` },
    });
  });
  await Promise.all(proven);
  expect(verifyCheckpoint(await client.log.checkpoint(), own).size).toBe(22);
  await expect(client.log.checkpoint().then((note) => verifyCheckpoint(note, key))).rejects.toThrow(
    'not signed by this key',
  );
});

test('every size has one checkpoint, and each is consistent with the later ones', async () => {
  const { log } = new Readback(admin);
  const latest = verifyCheckpoint(await log.checkpoint(), key);
  const checkpoints = [latest];
  for (const size of [30, 17, 16, 7, 1]) {
    const older = verifyCheckpoint(await log.checkpoint({ as_of_seq: size - 1 }), key);
    expect(older.size).toBe(size);
    for (const newer of checkpoints) verifyConsistency(older, newer, (await log.consistency(size, newer.size)).proof);
    checkpoints.push(older);
  }
  expect(await log.consistency(latest.size)).toMatchObject({ proof: [] });
});

test('an export and a receipt end at the moment that is asked for', async () => {
  const { recorded_at, seq, id } = await admin.get(`/v1/events/${history.first.id}`);
  expect(checkExport(await textOf(admin, `/v1/log/export?as_of=${recorded_at}`), key)).toBe(seq + 1);
  const receipt = await admin.get(`/v1/events/${id}/receipt`, { as_of_seq: seq + 2 });
  checkReceipt(receipt, key);
  expect(openCheckpoint(receipt.checkpoint, key).size).toBe(seq + 3);
});

test.each([
  ['/v1/log/export?as_of=2001-01-01', 404, 'nothing had been recorded'],
  ['/v1/log/consistency?from=9&to=3', 400, 'from: must be at most 3'],
  ['/v1/log/consistency?from=1&to=1000', 400, 'to: the log has only'],
  ['/v1/log/consistency', 400, 'from: required'],
  [`/v1/events/${'0'.repeat(64)}/receipt`, 404, 'no event has this id'],
])('%s is refused', async (path, status, detail) => {
  expect((await admin.request('GET', path)).body).toMatchObject({ status, detail: expect.stringContaining(detail) });
});

test('an agent gets receipts of its own events alone, and a workspace none of another', async () => {
  const other = await server.admin.workspace('other');
  const agent = await other.as('agent');
  const [[own], [foreign]] = await Promise.all([
    agent.publish({ summary: 'Mine' }),
    other.publish({ summary: 'Not yours' }),
  ]);
  const paths = [own, foreign, history.first].map(({ id }) => `/v1/events/${id}/receipt`).concat('/v1/log/export');
  expect(await Promise.all(paths.map(async (path) => (await agent.request('GET', path)).status))).toEqual([
    200, 403, 404, 403,
  ]);
  expect((await agent.request('POST', '/v1/log/audit')).status).toBe(403);
});

test('the commands take an auditor from a kept checkpoint to the verdicts that the server gives', async () => {
  const shop = await server.admin.workspace('shop');
  const { first } = await writeHistory(shop);
  const run = (...args) => runCommand(shop, ...args);
  await Promise.all([run('log', 'key', '-o', pathOf('key')), run('log', 'checkpoint', '-o', pathOf('kept'))]);
  // More than a page of the export and of the archive, by count and by bytes, around evidence that comes late.
  await shop.publish(
    { type: 'result', run: 'b', call_id: 'c', ok: true, output: 'x'.repeat(900_000) },
    ...blockedCard('late').slice(2),
  );
  await shop.publish(...Array.from({ length: 1_400 }, (_, at) => blockedCard(`run-${at}`)).flat());
  await shop.publish(
    ...Array.from({ length: 10 }, (_, at) => ({ summary: `Large ${at}`, metadata: { text: 'é'.repeat(480_000) } })),
  );
  await shop.apply({ id: 'another', action: { name: 'another' }, claims_from: { says: ['never said'] } });
  await shop.publish(...blockedCard('late').slice(0, 2), { summary: 'Cites the start', cites: [{ event: first.id }] });

  expect(await run('export', '-o', pathOf('export'))).toMatchObject({ code: 0, stdout: '' });
  const trust = ['--key', pathOf('key'), '--checkpoint', pathOf('kept')];
  const verified = JSON.parse((await run('verify', pathOf('export'), ...trust, '--json')).stdout);
  const live = (await shop.all('/v1/claims', { superseded: true, limit: 1000 })).sort((a, b) => a.seq - b.seq);
  expect(verified.counts).toMatchObject({ claims: live.length, supported: 1_406, contradicted: 1 });
  expect(live).toMatchObject(verified.claims);

  await writeFile(pathOf('receipt'), (await run('receipt', first.id)).stdout);
  const unlinked = await run('verify', pathOf('receipt'), ...trust);
  expect(unlinked.code).toBe(2);
  await run('log', 'consistency', .../consistency (\d+) (\d+)/.exec(unlinked.stderr).slice(1), '-o', pathOf('link'));
  const linked = await run('verify', pathOf('receipt'), ...trust, '--consistency', pathOf('link'));
  expect(linked).toMatchObject({ code: 0, stdout: expect.stringContaining('consistent with the kept checkpoint') });
  expect(linked.stdout).not.toMatch(/[\0\t\u2028]/);

  const before = await readFile(pathOf('key'));
  expect((await run('export', '--as-of', '2001-01-01', '-o', pathOf('key'))).code).toBe(2);
  expect(await readFile(pathOf('key'))).toEqual(before);
  expect(await run('audit')).toMatchObject({ code: 0 });
});
