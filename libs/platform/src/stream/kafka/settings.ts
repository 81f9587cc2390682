import { readFileSync } from 'node:fs';
import type { ConnectionOptions } from 'node:tls';
import { messageOf } from '@readback/contracts';
import type { SASLOptions } from 'kafkajs';

export interface KafkaSettings {
  brokers: string[];
  ssl?: ConnectionOptions;
  sasl?: SASLOptions;
  /** The log. Consumer groups are named after it. */
  topic: string;
  /** For a log that has to be created. */
  partitions: number;
  /** For any topic that has to be created. Without it: three, or one on each broker if there are fewer. */
  replicas?: number;
}

const DEFAULT_TOPIC = 'readback.log';
const DEFAULT_PARTITIONS = 12;
const MECHANISMS = ['plain', 'scram-sha-256', 'scram-sha-512'] as const;

export const isTopicName = (name: string): boolean => /^(?!\.\.?$)[\w.-]{1,249}$/.test(name);

function count(env: NodeJS.ProcessEnv, name: string): number | undefined {
  if (!env[name]) return undefined;
  if (!/^[1-9]\d{0,3}$/.test(env[name])) throw new Error(`${name} must be a whole number from 1 to 9999`);
  return Number(env[name]);
}

function pem(env: NodeJS.ProcessEnv, name: string): Buffer | undefined {
  try {
    return env[name] ? readFileSync(env[name]) : undefined;
  } catch (cause) {
    throw new Error(`${name}: ${messageOf(cause)}`, { cause });
  }
}

/** TLS is on wherever there is a certificate or a password, unless KAFKA_TLS turns it off. */
function sslOf(env: NodeJS.ProcessEnv, hasPassword: boolean): ConnectionOptions | undefined {
  const [ca, cert, key] = ['CA', 'CERT', 'KEY'].map((part) => pem(env, `KAFKA_TLS_${part}_FILE`));
  if (!cert !== !key) throw new Error('KAFKA_TLS_CERT_FILE and KAFKA_TLS_KEY_FILE go together');
  const wanted = env.KAFKA_TLS?.toLowerCase() || String(Boolean(ca ?? cert) || hasPassword);
  if (wanted !== 'true' && wanted !== 'false') throw new Error('KAFKA_TLS must be true or false');
  if (wanted === 'false' && (ca ?? cert)) throw new Error('KAFKA_TLS is false, yet a certificate file is set');
  return wanted === 'true' ? { ca, cert, key } : undefined;
}

function saslOf(env: NodeJS.ProcessEnv): SASLOptions | undefined {
  const { KAFKA_SASL_MECHANISM: spelled, KAFKA_SASL_USERNAME: username, KAFKA_SASL_PASSWORD: password } = env;
  if (!spelled && !username && !password) return undefined;
  const mechanism = MECHANISMS.find((known) => known === spelled?.toLowerCase());
  if (!mechanism) throw new Error(`KAFKA_SASL_MECHANISM must be one of ${MECHANISMS.join(', ')}`);
  if (!username || !password) throw new Error('SASL needs both KAFKA_SASL_USERNAME and KAFKA_SASL_PASSWORD');
  return { mechanism, username, password };
}

/** An empty variable counts as unset. */
export function kafkaSettingsOf(env: NodeJS.ProcessEnv): KafkaSettings {
  const brokers = (env.KAFKA_BROKERS ?? '').split(/[\s,]+/).filter(Boolean);
  if (brokers.length === 0 || !brokers.every((broker) => /^[\w.-]+:\d{1,5}$/.test(broker)))
    throw new Error('KAFKA_BROKERS must be host:port, or several of them separated by commas');
  const topic = env.KAFKA_TOPIC || DEFAULT_TOPIC;
  if (!isTopicName(topic)) throw new Error('KAFKA_TOPIC may have only letters, digits, ".", "_" and "-"');
  const sasl = saslOf(env);
  return {
    brokers,
    ssl: sslOf(env, sasl !== undefined),
    sasl,
    topic,
    partitions: count(env, 'KAFKA_PARTITIONS') ?? DEFAULT_PARTITIONS,
    replicas: count(env, 'KAFKA_REPLICATION_FACTOR'),
  };
}
