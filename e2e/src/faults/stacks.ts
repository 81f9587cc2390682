import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { startEmbeddedPostgres } from '@readback/platform';
import { startKafka } from '../stack/kafka';
import { lastingPort, LOOPBACK } from '../stack/ports';
import { postmasterOf, startPostgres } from '../stack/postgres';
import { processRunner } from '../stack/process-runner';
import { startS3 } from '../stack/s3';
import { type Service, serviceOf, type Site, together } from '../stack/service';
import { withAdmin } from '../testing/kafka';
import type { Chance } from './chance';
import { clockFault, openClock } from './inject/clock';
import { openDisk } from './inject/disk';
import type { Fault, Kind } from './inject/fault';
import { behindProxy, type Proxy, proxyFaults, startProxy } from './inject/proxy';
import { signalFaults } from './inject/signals';

const ALL_ROLES = 'api,projector,verifier';
const QUICK_START = '-XX:TieredStopAtLevel=1';
const TOPIC = 'readback.log';

export interface Plan {
  site: Site;
  chance: Chance;
  /** The built command, and its configuration file. */
  bin: string;
  config: string;
  adminKey: string;
  kinds: readonly Kind[];
}

/** One process of Readback. */
export interface Node extends Service {
  name: string;
  roles: string;
  url: string;
  log: () => Promise<string>;
  clock: ReturnType<typeof openClock>;
}

export interface Deployment {
  /** Not yet started. */
  nodes: Node[];
  /** Running. */
  services: Service[];
  faults: Fault[];
  /** Finds the targets that move. Called while all is well. */
  aim?(): Promise<void>;
}

async function placeNode(plan: Plan, name: string, roles: string, data: string, env: NodeJS.ProcessEnv): Promise<Node> {
  const { site, bin, config, adminKey, kinds } = plan;
  const [folder, port] = [join(site.folder, name), await lastingPort()];
  await mkdir(folder);
  const url = `http://${LOOPBACK}:${port}`;
  const clock = openClock(site, name, kinds.includes('clock'));
  const args = [bin, 'serve', '--data', data, '--config', config, '--roles', roles, '--port', String(port)];
  const runner = processRunner(folder, process.execPath, args, { ...env, ...clock.env, READBACK_ADMIN_KEY: adminKey });
  const service = serviceOf(site, name, runner, () => fetch(`${url}/healthz`, { signal: AbortSignal.timeout(5_000) }));
  return { ...service, name, roles, url, clock, log: () => runner.log() };
}

/** Each time, the fault hits one of the nodes. */
const nodeFaults = (target: string, chance: Chance, nodes: Node[]): Fault[] => [
  ...signalFaults(target, () => chance.pick(nodes).pid()),
  clockFault(target, chance, () => chance.pick(nodes).clock),
];

/** One process, with its own PostgreSQL and a folder of objects on one disk. */
async function embedded(plan: Plan): Promise<Deployment> {
  const { site, chance, kinds } = plan;
  const disk = await openDisk(site, 'disk', kinds.includes('disk'));
  const data = join(disk.folder, 'data');
  // A killed server leaves its PostgreSQL running, until the next start on that folder.
  site.onStop(async () => existsSync(data) && (await startEmbeddedPostgres(data)).stop());
  const node = await placeNode(plan, 'server', ALL_ROLES, data, {});
  const ofPostgres = signalFaults('PostgreSQL', () => postmasterOf(data), { withChildren: true });
  return {
    nodes: [node],
    services: [],
    faults: [
      ...nodeFaults('server', chance, [node]),
      ...ofPostgres.map((fault) => ({ ...fault, endsServer: fault.kind === 'kill' })),
      { ...disk.fault('data folder'), endsServer: true },
    ],
  };
}

/** A PostgreSQL apart, and two nodes for each list of roles. Each node has its own line to it. */
async function onPostgres(plan: Plan, rolesOf: Record<string, string>, env: NodeJS.ProcessEnv): Promise<Deployment> {
  const { site, chance, kinds } = plan;
  const disk = await openDisk(site, 'database', kinds.includes('disk'));
  const postgres = await startPostgres({ ...site, folder: disk.folder });
  const files = await openDisk(site, 'files', kinds.includes('disk'));
  const shared = { ...env, TMPDIR: files.folder, READBACK_SECRET: randomBytes(32).toString('hex') };
  const [nodes, lines, faults]: [Node[], Proxy[], Fault[]] = [[], [], []];
  for (const [target, roles] of Object.entries(rolesOf)) {
    for (const name of [`${target}-1`, `${target}-2`]) {
      const line = await behindProxy(site, postgres.url);
      lines.push(line);
      nodes.push(await placeNode(plan, name, roles, files.folder, { ...shared, DATABASE_URL: line.url }));
    }
    faults.push(...nodeFaults(target, chance, nodes.slice(-2)));
  }
  faults.push(
    ...signalFaults('PostgreSQL', () => postgres.pid(), { withChildren: true }),
    disk.fault('PostgreSQL'),
    files.fault("the nodes' files"),
    ...proxyFaults('all lines to PostgreSQL', () => lines),
    ...proxyFaults('one line to PostgreSQL', () => [chance.pick(lines)]),
  );
  return { nodes, services: [postgres], faults };
}

/** Two whole servers on one PostgreSQL and one folder, without Kafka: only the row lock keeps their writes apart. */
const shared = (plan: Plan) => onPostgres(plan, { server: ALL_ROLES }, {});

/** Three brokers, S3, PostgreSQL and two of each role. */
async function cluster(plan: Plan): Promise<Deployment> {
  const { site, chance, kinds } = plan;
  const lines: Proxy[] = [];
  const front = async (port: number) => lines[lines.push(await startProxy(site, port)) - 1]!.port;
  const clock = openClock(site, 'kafka', kinds.includes('clock'));
  const disk = await openDisk(site, 'objects', kinds.includes('disk'));
  const [kafka, s3] = await together([
    startKafka(site, { brokers: 3, front, env: { ...clock.env, JAVA_TOOL_OPTIONS: QUICK_START } }),
    startS3({ ...site, folder: disk.folder }),
  ]);
  const toS3 = await behindProxy(site, s3.env.S3_ENDPOINT);
  const env = {
    ...s3.env,
    S3_ENDPOINT: toS3.url,
    KAFKA_BROKERS: kafka.brokers,
    KAFKA_TOPIC: TOPIC,
    KAFKA_PARTITIONS: '4',
  };
  const { nodes, services, faults } = await onPostgres(
    plan,
    { api: 'api', projector: 'projector', verifier: 'verifier' },
    env,
  );

  let leader = 0;
  return {
    nodes,
    services: [...services, s3, ...kafka.nodes],
    faults: [
      ...faults,
      ...signalFaults('leader broker', () => kafka.nodes[leader]!.pid()),
      clockFault('brokers', chance, () => clock),
      ...proxyFaults('all lines to Kafka', () => lines),
      ...proxyFaults('line to the leader broker', () => [lines[leader]!]),
      ...proxyFaults('line to S3', () => [toS3]),
      disk.fault('S3'),
    ],
    // The leader of the partition that has taken the most records.
    aim: () =>
      withAdmin(kafka.brokers, async (admin) => {
        const [busiest] = (await admin.fetchTopicOffsets(TOPIC)).sort((a, b) => Number(b.high) - Number(a.high));
        const { partitions } = (await admin.fetchTopicMetadata({ topics: [TOPIC] })).topics[0]!;
        const id = partitions.find(({ partitionId }) => partitionId === busiest!.partition)!.leader;
        if (id < 1) throw new Error('the busiest partition has no leader');
        leader = id - 1;
      }),
  };
}

export const STACKS = { embedded, shared, cluster };
