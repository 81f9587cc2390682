import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { join } from 'node:path';
import { IMAGES } from './images';
import { kafkaClassPath, runTool } from './kafka-jars';
import { advertisedPorts, type KafkaNode, kafkaProperties, SCRAM } from './kafka-settings';
import { lastingPort, LOOPBACK } from './ports';
import { processRunner } from './process-runner';
import { type Runner, type Service, serviceOf, type Site, together } from './service';

const PROBE_TIMEOUT_MS = 2_000;
/** Length 10, ApiVersions (18) version 0, correlation id 1, no client id. */
const API_VERSIONS_REQUEST = Buffer.from('0000000a0012000000000001ffff', 'hex');
const BROKER = ['-Xmx512m', '-XX:+UseSerialGC', 'kafka.Kafka', 'server.properties'];

export interface KafkaOptions {
  /** Default 1. With 3, topics have three replicas, two of them needed for a write. */
  brokers?: 1 | 3;
  /** Adds a SASL_SSL listener to each broker. */
  secure?: boolean;
  /** Gives the port by which clients are to reach a broker's own, such as a proxy's. */
  front?: (port: number) => Promise<number>;
  /** More environment for a broker that runs as a process. */
  env?: NodeJS.ProcessEnv;
}

export interface SecureListener {
  brokers: string;
  mechanism: typeof SCRAM;
  username: string;
  password: string;
  /** The brokers' self-signed certificate, in PEM. */
  caFile: string;
}

/** Its own handle acts on all brokers at once. */
export interface Kafka extends Omit<Service, 'pid'> {
  /** `host:port,...`, in plain text. */
  brokers: string;
  /** The broker with id 1 comes first. */
  nodes: Service[];
  secure?: SecureListener;
}

interface NodeSetUp {
  node: KafkaNode;
  files: Record<string, string>;
  /** The arguments of `java` that prepare its storage. */
  format: string[];
}

/** A broker accepts connections early, but answers only when it has joined the cluster. */
async function probe(port: number): Promise<void> {
  const socket = connect(port, LOOPBACK);
  socket.write(API_VERSIONS_REQUEST);
  await once(socket, 'data', { signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) }).finally(() => socket.destroy());
}

async function asProcess(
  site: Site,
  { node, files, format }: NodeSetUp,
  classPath: string,
  env?: NodeJS.ProcessEnv,
): Promise<Runner> {
  const folder = join(site.folder, `kafka-${node.id}`);
  await mkdir(folder);
  for (const [name, content] of Object.entries(files)) await writeFile(join(folder, name), content);
  await runTool(folder, 'java', ['-cp', classPath, '-XX:TieredStopAtLevel=1', ...format]);
  return processRunner(folder, 'java', ['-cp', classPath, ...BROKER], env);
}

async function asContainer(site: Site, { node, files, format }: NodeSetUp): Promise<Runner> {
  const { containerRunner } = await import('./container-runner');
  const java = (args: string[]) => ['java', '-cp', '/opt/kafka/libs/*', ...args].map((word) => `'${word}'`).join(' ');
  const logging = '-Dlog4j2.configurationFile=/opt/kafka/config/tools-log4j2.yaml';
  return containerRunner(site, {
    image: IMAGES.kafka,
    alias: node.host,
    ports: [node.ports.CLIENT, node.ports.SECURE ?? []].flat(),
    files: Object.fromEntries(Object.entries(files).map(([name, content]) => [`/var/lib/kafka/${name}`, content])),
    entrypoint: ['sh', '-c'],
    command: [`cd /var/lib/kafka && ${java([...format, '--ignore-formatted'])} && exec ${java([logging, ...BROKER])}`],
  });
}

async function makeCredentials({ folder }: Site) {
  const names = ['-subj', '/CN=localhost', '-addext', `subjectAltName=IP:${LOOPBACK},DNS:localhost`];
  const request = ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', 'kafka.key', '-out', 'kafka.crt'];
  await runTool(folder, 'openssl', [...request, ...names]);
  const parts = await Promise.all(['kafka.key', 'kafka.crt'].map((name) => readFile(join(folder, name), 'utf8')));
  const listener = { username: 'readback', password: randomUUID(), caFile: join(folder, 'kafka.crt') };
  return { pem: parts.join(''), listener };
}

async function placeNode(site: Site, id: number, { secure, front }: KafkaOptions): Promise<KafkaNode> {
  const ports = { CLIENT: await lastingPort(), PEER: await lastingPort(), CONTROLLER: await lastingPort() };
  const host = site.runtime === 'containers' ? `kafka-${id}` : LOOPBACK;
  const clientPort = (await front?.(ports.CLIENT)) ?? ports.CLIENT;
  return { id, host, clientPort, ports: secure ? { ...ports, SECURE: await lastingPort() } : ports };
}

export async function startKafka(site: Site, options: KafkaOptions): Promise<Kafka> {
  const { brokers = 1, secure, env } = options;
  const placed: KafkaNode[] = [];
  for (let id = 1; id <= brokers; id++) placed.push(await placeNode(site, id, options));
  const credentials = secure ? await makeCredentials(site) : undefined;
  const classPath = site.runtime === 'processes' ? await kafkaClassPath() : undefined;

  const clusterId = randomBytes(16).toString('base64url');
  const format = ['kafka.tools.StorageTool', 'format', `--cluster-id=${clusterId}`, '--config=server.properties'];
  if (credentials) {
    format.push(
      '--add-scram',
      `${SCRAM}=[name=${credentials.listener.username},password=${credentials.listener.password}]`,
    );
  }

  const nodes = await together(
    placed.map(async (node) => {
      const files = {
        'server.properties': kafkaProperties(site, node, placed),
        ...(credentials && { 'broker.pem': credentials.pem }),
      };
      const setUp = { node, files, format };
      const runner = await (classPath ? asProcess(site, setUp, classPath, env) : asContainer(site, setUp));
      return serviceOf(site, `Kafka broker ${node.id}`, runner, () => probe(node.ports.CLIENT));
    }),
  );
  const onAll = (action: Exclude<keyof Service, 'pid'>) => async () =>
    void (await together(nodes.map((node) => node[action]())));
  const addresses = (name: 'CLIENT' | 'SECURE') =>
    placed.map((node) => `${LOOPBACK}:${advertisedPorts(node)[name]}`).join();
  await onAll('start')();
  return {
    brokers: addresses('CLIENT'),
    nodes,
    secure: credentials && { ...credentials.listener, brokers: addresses('SECURE'), mechanism: SCRAM },
    start: onAll('start'),
    stop: onAll('stop'),
    kill: onAll('kill'),
    restart: onAll('restart'),
  };
}
