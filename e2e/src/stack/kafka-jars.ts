import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { KAFKA_VERSION } from './images';
import { notInstalled } from './process-runner';

const POM = `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>readback</groupId><artifactId>kafka</artifactId><version>0</version>
  <dependencies>
    <dependency><groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId><version>${KAFKA_VERSION}</version></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>1.7.36</version></dependency>
  </dependencies>
</project>`;

/** Runs a tool to its end. A failure shows its output, where Maven and Kafka write their errors. */
export async function runTool(folder: string, program: string, args: string[]): Promise<void> {
  try {
    await promisify(execFile)(program, args, { cwd: folder });
  } catch (cause) {
    const { code, stdout, stderr } = cause as { code?: string; stdout: string; stderr: string };
    throw code === 'ENOENT' ? notInstalled(program, cause) : new Error(`${program} failed:\n${stdout}${stderr}`);
  }
}

/** The class path of Apache Kafka, which Maven fetches once into the user's cache folder. */
export async function kafkaClassPath(): Promise<string> {
  const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'readback');
  const jars = join(cache, `kafka-${KAFKA_VERSION}`);
  if (!existsSync(jars)) {
    await mkdir(cache, { recursive: true });
    const draft = await mkdtemp(`${jars}.`);
    try {
      await writeFile(join(draft, 'pom.xml'), POM);
      await runTool(draft, 'mvn', ['-B', '-q', 'dependency:copy-dependencies', '-DoutputDirectory=jars']);
      await rename(join(draft, 'jars'), jars).catch((error: unknown) => {
        if (!existsSync(jars)) throw error;
      });
    } finally {
      await rm(draft, { recursive: true });
    }
  }
  return join(jars, '*');
}
