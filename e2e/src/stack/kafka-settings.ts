import { LOOPBACK } from './ports';
import type { Site } from './service';

export const SCRAM = 'SCRAM-SHA-512';

export interface KafkaNode {
  id: number;
  /** By which the other nodes reach it. */
  host: string;
  ports: Record<'CLIENT' | 'PEER' | 'CONTROLLER', number> & { SECURE?: number };
  /** What clients are told in place of `ports.CLIENT`. */
  clientPort: number;
}

export const advertisedPorts = ({ ports, clientPort }: KafkaNode) => ({ ...ports, CLIENT: clientPort });

/** The server.properties of one node, which is both broker and controller. Paths are relative to its folder. */
export function kafkaProperties(site: Site, node: KafkaNode, nodes: KafkaNode[]): string {
  const listeners = (ports: KafkaNode['ports'], hostOf: (name: string) => string) =>
    Object.entries(ports)
      .map(([name, port]) => `${name}://${hostOf(name)}:${port}`)
      .join();
  const secure = {
    'sasl.enabled.mechanisms': SCRAM,
    [`listener.name.secure.${SCRAM.toLowerCase()}.sasl.jaas.config`]:
      'org.apache.kafka.common.security.scram.ScramLoginModule required;',
    'ssl.keystore.type': 'PEM',
    'ssl.keystore.location': 'broker.pem',
  };
  const properties = {
    'process.roles': 'broker,controller',
    'node.id': node.id,
    listeners: listeners(node.ports, () => (site.runtime === 'containers' ? '' : LOOPBACK)),
    'advertised.listeners': listeners(advertisedPorts(node), (name) =>
      name === 'CLIENT' || name === 'SECURE' ? LOOPBACK : node.host,
    ),
    'listener.security.protocol.map': 'CLIENT:PLAINTEXT,PEER:PLAINTEXT,CONTROLLER:PLAINTEXT,SECURE:SASL_SSL',
    'inter.broker.listener.name': 'PEER',
    'controller.listener.names': 'CONTROLLER',
    'controller.quorum.voters': nodes.map(({ id, host, ports }) => `${id}@${host}:${ports.CONTROLLER}`).join(),
    'log.dirs': 'data',
    'auto.create.topics.enable': false,
    'default.replication.factor': nodes.length,
    'min.insync.replicas': Math.min(2, nodes.length),
    'offsets.topic.replication.factor': nodes.length,
    'offsets.topic.num.partitions': 1,
    'group.initial.rebalance.delay.ms': 0,
    // A killed broker can come back only when its session has run out.
    'broker.session.timeout.ms': 6000,
    // This is also the time-out of a registration. It and the quorum's are for a machine that is short of cores.
    'broker.heartbeat.interval.ms': 2000,
    'initial.broker.registration.timeout.ms': 300_000,
    ...(nodes.length > 1 && {
      'controller.quorum.fetch.timeout.ms': 5000,
      'controller.quorum.request.timeout.ms': 5000,
    }),
    ...(node.ports.SECURE ? secure : {}),
  };
  return Object.entries(properties)
    .map(([name, value]) => `${name}=${value}\n`)
    .join('');
}
