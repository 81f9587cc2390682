import { execFile } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { type Kafka, type KafkaOptions, startKafka } from './kafka';
import { type Postgres, startPostgres } from './postgres';
import { type S3, startS3 } from './s3';
import { type Site, together } from './service';

const DOCKER_TIMEOUT_MS = 5_000;

export interface Stack {
  runtime: Site['runtime'];
  kafka: Kafka;
  postgres: Postgres;
  s3: S3;
  /** The settings that point Readback at this stack. READBACK_SECRET is the caller's to add. */
  env: Record<string, string>;
  /** Ends every server and removes its data. */
  stop(): Promise<void>;
}

/** READBACK_TEST_RUNTIME, else containers where a Docker engine answers. */
async function chooseRuntime(): Promise<Site['runtime']> {
  const chosen = process.env.READBACK_TEST_RUNTIME;
  if (chosen === 'processes' || chosen === 'containers') return chosen;
  if (chosen) throw new Error('READBACK_TEST_RUNTIME must be "processes" or "containers".');
  return promisify(execFile)('docker', ['version'], { timeout: DOCKER_TIMEOUT_MS }).then(
    () => 'containers',
    () => 'processes',
  );
}

/** A new temporary folder. `stop` ends every server that was started on the site, and removes the folder. */
export async function openSite(runtime: Site['runtime']): Promise<Site & { stop: () => Promise<void> }> {
  const folder = await mkdtemp(join(tmpdir(), 'readback-stack-'));
  const cleanUps: (() => Promise<unknown>)[] = [() => rm(folder, { recursive: true, force: true, maxRetries: 5 })];
  const stop = async () => {
    const failures: unknown[] = [];
    for (const cleanUp of cleanUps.splice(0)) await cleanUp().catch((error: unknown) => failures.push(error));
    if (failures.length > 0) throw new AggregateError(failures, 'The stack did not stop cleanly.');
  };
  return { runtime, folder, onStop: (cleanUp) => cleanUps.unshift(cleanUp), stop };
}

/** Starts an empty Apache Kafka, PostgreSQL and MinIO on loopback. A test that harms a server starts its own stack. */
export async function startStack(options: KafkaOptions = {}): Promise<Stack> {
  const site = await openSite(await chooseRuntime());
  const { runtime, stop } = site;
  try {
    const [kafka, postgres, s3] = await together([startKafka(site, options), startPostgres(site), startS3(site)]);
    const env = { DATABASE_URL: postgres.url, KAFKA_BROKERS: kafka.brokers, ...s3.env };
    return { runtime, kafka, postgres, s3, env, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
