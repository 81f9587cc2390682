import type { Claim, Page, RestoreReport } from '@readback/contracts';
import { verifyReceipt } from '@readback/sdk';
import { rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Api } from '../src/testing/api';
import { runOffline } from '../src/testing/command';
import { startServer } from '../src/testing/server';
import { generate } from './events';
import { publishAll } from './load';
import { type Bench, inMs, latency, perSecond, type Row, type Scenario, timed } from './scenario';

const textOf = async (api: Api, path: string) => (await api.request('GET', path)).text;

export async function receipts({ loaded, ...bench }: Bench): Promise<Row[]> {
  const key = await textOf(loaded, '/v1/log/key');
  await textOf(loaded, '/v1/log/checkpoint');
  const ids = ((await loaded.get('/v1/claims', { limit: 1000, order: 'oldest' })) as Page<Claim>).items.map(
    ({ id }) => id,
  );
  const idAt = (attempt: number) => ids[(attempt * 7) % ids.length]!;
  const claim = await latency((attempt) => loaded.get(`/v1/claims/${idAt(attempt)}`), 200);
  const fetched: unknown[] = [];
  const sealed = await latency(
    async (attempt) => fetched.push(await loaded.get(`/v1/events/${idAt(attempt)}/receipt`)),
    200,
  );
  for (const receipt of fetched) verifyReceipt(receipt, key);

  const own = await bench.workspace();
  const fresh = await latency(async (attempt) => {
    const [{ id }] = (await own.publish({ summary: `Claim ${attempt}` })) as [{ id: string }];
    await own.get(`/v1/events/${id}/receipt`);
  }, 20);
  return [
    {
      work: 'Receipt of a sealed entry',
      measured: inMs(sealed),
      ratio: sealed / claim,
      of: 'a claim look-up',
      target: { atMost: 1.5 },
    },
    { work: 'Publish, seal and receipt', measured: inMs(fresh) },
  ];
}

/** On a server of its own, since a restore takes every workspace. */
async function wholeLog(bench: Bench): Promise<Row[]> {
  const { events } = bench;
  const server = await startServer();
  try {
    const admin = await bench.workspace(server);
    const ingest = await publishAll(admin, generate(events));
    const rows: Row[] = [];
    const run = async (work: string, ...args: string[]): Promise<string> => {
      let result!: Awaited<ReturnType<typeof runOffline>>;
      const env = { READBACK_URL: admin.url, READBACK_KEY: admin.key };
      const rate = events / (await timed(async () => (result = await runOffline(env, ...args))));
      if (result.code !== 0) throw new Error(`${args[0]} exited with ${result.code}: ${result.stderr}`);
      rows.push({
        work,
        measured: perSecond(rate),
        ratio: rate / ingest,
        of: 'ingest',
        target: work === 'Audit' ? undefined : { atLeast: 1.5 },
      });
      return result.stdout;
    };
    const [key, checkpoint] = [await textOf(admin, '/v1/log/key'), await textOf(admin, '/v1/log/checkpoint')];
    const file = join(server.data, 'export.jsonl');
    await run('Export', 'export', '-o', file);
    const verdicts = await run('Verify and regrade offline', 'verify', file, '--key', key);
    if (!verdicts.includes(`: ${(events / 4).toLocaleString('en')} supported`))
      throw new Error('verify did not grade every claim');
    await run('Audit', 'audit');
    rows.push({ work: 'Export, size', measured: `${Math.round((await stat(file)).size / events)} bytes an event` });

    await server.restart('SIGINT', async () => {
      await rm(join(server.data, 'postgres'), { recursive: true });
      const report = JSON.parse(await run('Restore', 'restore', '--data', server.data, '--json')) as RestoreReport;
      if (!report.workspaces.some(({ sealed }) => sealed > events)) throw new Error('the restore is short');
    });
    if ((await textOf(admin, '/v1/log/checkpoint')) !== checkpoint) throw new Error('the restore gave another root');
    return rows;
  } finally {
    await server.stop();
  }
}

export const proofs: Scenario = async (bench) => [...(await receipts(bench)), ...(await wholeLog(bench))];
