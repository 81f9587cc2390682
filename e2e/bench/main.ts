import Table from 'cli-table3';
import { parseArgs } from 'node:util';
import { startServer, type TestServer } from '../src/testing/server';
import { CONTROL, generate, singles, WARM_UP_EVENTS } from './events';
import { measureFloor } from './floor';
import { gradedRate } from './load';
import { type Bench, medianOfThree, perSecond, type Row } from './scenario';
import { LONG_SCENARIOS, SCENARIOS } from './scenarios';

const { values: options } = parseArgs({
  options: { quick: { type: 'boolean' }, events: { type: 'string' }, only: { type: 'string' } },
});
const events = 4 * Math.ceil(Number(options.events ?? (options.quick ? 12_000 : 100_000)) / 4);
const names = options.only?.split(',').filter((name) => name !== 'http') ?? Object.keys(SCENARIOS);
const scenarios = { ...SCENARIOS, ...LONG_SCENARIOS };
const unknown = names.find((name) => !Object.hasOwn(scenarios, name));
if (unknown) throw new Error(`--only: ${unknown} is none of http, ${Object.keys(scenarios).join(', ')}`);

function cellsOf({ work, measured, ratio, of, target }: Row): string[] {
  if (ratio === undefined) return [work, measured, '', ''];
  const [aim, met] = !target
    ? ['', true]
    : 'atLeast' in target
      ? [`>= ${target.atLeast}`, ratio >= target.atLeast]
      : [`<= ${target.atMost}`, ratio <= target.atMost];
  return [work, measured, `${ratio.toFixed(2)} of ${of}`, met ? aim : `${aim}, missed`];
}

const server = await startServer();
const table = new Table({
  head: ['Work', 'Measured', 'Ratio', 'Target'],
  style: { head: [], border: [], compact: true },
});
try {
  let workspaces = 0;
  const workspace = async (on: TestServer = server) => {
    const admin = await on.admin.workspace(`bench-${workspaces++}`);
    await admin.apply(CONTROL);
    return admin;
  };
  await gradedRate(await workspace(), generate(WARM_UP_EVENTS));
  const rateOf = (count: number, size: number, clients: number) =>
    medianOfThree(async () => gradedRate(await workspace(), generate(count), size, clients));
  const floor = await medianOfThree(() => measureFloor(server.databaseUrl, generate(events)));
  const httpRate = await rateOf(events, 1000, 4);
  const hundreds = await rateOf(events, 100, 32);
  const singleRate = await rateOf(singles(events), 1, 64);
  const loaded = await workspace();
  if (names.length > 0) await gradedRate(loaded, generate(events));
  const http = (size: string, rate: number, atLeast: number): Row => ({
    work: `HTTP, ${size} a request`,
    measured: perSecond(rate),
    ratio: rate / floor,
    of: 'the floor',
    target: { atLeast },
  });
  const rows = [
    { work: 'The floor', measured: perSecond(floor) },
    http('1,000', httpRate, 0.5),
    http('100', hundreds, 0.5),
    http('1', singleRate, 0.1),
  ];
  table.push(...rows.map(cellsOf));

  const bench: Bench = { server, events, floor, httpRate, singleRate, loaded, workspace };
  for (const name of names) {
    console.error(`Measuring ${name}, ${Math.round(process.uptime())} s into the run...`);
    // A scenario that fails, such as for want of a broker, fails the run but does not cost the others' figures.
    const rows = await scenarios[name]!(bench).catch((error: unknown) => {
      console.error(error);
      process.exitCode = 1;
      return [{ work: name, measured: 'failed' }];
    });
    for (const cells of rows.map(cellsOf)) console.error(`  ${cells.join('  ').replaceAll('\n', ', ')}`);
    table.push(...rows.map(cellsOf));
  }
} finally {
  console.log(`${events.toLocaleString('en')} events a load\n${table.toString()}`);
  await server.stop();
}
