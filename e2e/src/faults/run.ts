import { randomUUID } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { DEFAULT_WORKSPACE, messageOf } from '@readback/contracts';
import { type Site, together } from '../stack/service';
import { openSite } from '../stack/stack';
import { eventually } from '../testing/eventually';
import { BIN } from '../testing/process';
import { startSystem } from '../testing/system-of-record';
import { Chance } from './chance';
import { type Kind, KINDS } from './inject/fault';
import { behindProxy, proxyFaults } from './inject/proxy';
import { judge } from './judge/judge';
import { Tally } from './judge/tally';
import { type Injected, isReady, Rounds } from './rounds';
import { type Deployment, STACKS } from './stacks';
import { Client } from './work/client';
import { type Bank, Publisher } from './work/publisher';
import { read } from './work/reader';
import { capabilityOf } from './work/scripts';
import { Tenant } from './work/tenant';

const WORKSPACES = [DEFAULT_WORKSPACE, 'north', 'south'];
const PUBLISHERS_EACH = 3;
/** The calm before each round is counted in answers, so that a slow machine has as much to judge as a quick one. */
const CALM_ANSWERS = 50;
/** What is allowed for a step that no fault holds up. */
const STEP_MS = 180_000;

export interface Options {
  stack: keyof typeof STACKS;
  seed: number;
  /** No fault begins after this long. */
  durationMs: number;
  /** The work goes on until it has had this many answers. */
  answers?: number;
  kinds?: readonly Kind[];
  /** Of the targets. */
  at?: RegExp;
  /** How long a recovery may take, and the reading of the last checks. */
  patienceMs?: number;
  bin?: string;
  /** A folder for the logs of Readback's processes. */
  logs?: string;
  /** Ends the injecting early. */
  signal?: AbortSignal;
  report?: (line: string) => void;
}

export interface Outcome {
  injected: Injected[];
  tally: Tally;
  /** How many requests failed, or were only queued. */
  setbacks: number;
}

async function deploy(site: Site, options: Options, chance: Chance, adminKey: string) {
  const { stack, kinds = KINDS, at = /./, bin = BIN } = options;
  const bank = await startSystem();
  site.onStop(() => Promise.resolve(bank.stop()));
  const line = await behindProxy(site, bank.url);
  const capability = { method: 'api', url: `${line.url}/cards/{entity}`, probe: 'probe', timeout: '2s' };
  const capabilities = WORKSPACES.map((workspace) => [capabilityOf(workspace), { ...capability, workspace }] as const);
  const config = join(site.folder, 'readback.yaml');
  await writeFile(config, JSON.stringify({ capabilities: Object.fromEntries(capabilities) }));

  const deployment = await STACKS[stack]({ site, chance: chance.fork('victims'), bin, config, adminKey, kinds });
  deployment.faults = [...deployment.faults, ...proxyFaults('line to the bank', () => [line])].filter(
    ({ kind, target }) => kinds.includes(kind) && at.test(target),
  );
  if (deployment.faults.length === 0) throw new Error(`The ${stack} stack has no such fault.`);
  return { deployment, bank: bank.states };
}

/** Starts the publishers and readers. Gives the way to let them finish. */
function startWork(tenants: Tenant[], bank: Bank, chance: Chance, tally: Tally): () => Promise<unknown> {
  let going = true;
  const repeat = async (step: () => Promise<void>) => {
    while (going) await step().catch((error: unknown) => tally.note('answers', messageOf(error)));
  };
  const workers = tenants.flatMap((tenant) => {
    const names = Array.from({ length: PUBLISHERS_EACH }, (_, at) => `${tenant.name}${at}`);
    const publishers = names.map((name) => new Publisher(name, tenant, bank, chance.fork(name)));
    const whims = chance.fork(tenant.name);
    return [...publishers.map((publisher) => repeat(() => publisher.converse())), repeat(() => read(tenant, whims))];
  });
  return () => {
    going = false;
    return Promise.all(workers);
  };
}

async function keepLogs({ nodes }: Deployment, folder: string): Promise<void> {
  await mkdir(folder, { recursive: true });
  for (const { name, log } of nodes) await writeFile(join(folder, `${name}.log`), await log().catch(messageOf));
}

async function runOn(site: Site, options: Options): Promise<Outcome> {
  const { seed, durationMs, patienceMs = STEP_MS, logs, signal, report = () => {} } = options;
  const [chance, tally, adminKey] = [new Chance(String(seed)), new Tally(), randomUUID()];
  const { deployment, bank } = await deploy(site, options, chance, adminKey);
  if (logs) site.onStop(() => keepLogs(deployment, logs));
  await together(deployment.nodes.map((node) => node.start()));
  await together(
    deployment.nodes.map(({ url }) =>
      eventually(
        () => isReady(url).catch(messageOf),
        (why) => !why,
        STEP_MS,
      ),
    ),
  );

  const urls = deployment.nodes.filter(({ roles }) => roles.includes('api')).map(({ url }) => url);
  const client = new Client(urls, chance.fork('client'), tally);
  site.onStop(() => Promise.resolve(client.giveUpIn(0)));
  client.giveUpIn(STEP_MS);
  const tenants: Tenant[] = [];
  for (const name of WORKSPACES) tenants.push(await Tenant.open(name, client, adminKey));
  const rounds = new Rounds(deployment, tenants, chance.fork('rounds'), tally, patienceMs);
  client.giveUpIn(Infinity);

  const answers = () => tally.judged.get('answers') ?? 0;
  const calm = (until: number) => eventually(answers, (count) => count >= until, STEP_MS);
  const finish = startWork(tenants, bank, chance, tally);
  try {
    let isWell = await rounds.recover('the start');
    for (const end = Date.now() + durationMs; isWell && Date.now() < end && !signal?.aborted;) {
      await calm(answers() + CALM_ANSWERS);
      const done = await rounds.play();
      if (done) report(done);
      else isWell = false;
    }
    await calm(options.answers ?? 0);
  } finally {
    client.giveUpIn(patienceMs);
    await finish();
  }
  await rounds.recover('the last publish');
  const { setbacks } = client;
  client.giveUpIn(patienceMs + STEP_MS);
  await together(tenants.map((tenant) => judge(tenant, urls[0]!, patienceMs, tally)));
  return { injected: rounds.injected, tally, setbacks };
}

/** Starts a stack, works it under faults, judges it and removes it. */
export async function runFaults(options: Options): Promise<Outcome> {
  const site = await openSite('processes');
  return runOn(site, options).finally(site.stop);
}
