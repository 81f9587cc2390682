import { createHash, randomUUID } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { realpath, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { ArtifactQuery, Readback } from '@readback/sdk';
import { connect } from '../connect';
import { queryOf } from '../options';
import { plain } from '../output/terminal';

export interface GetOptions {
  output?: string;
}

async function hashOf({ artifacts }: Readback, wanted: string, query: ArtifactQuery): Promise<string> {
  if (/^[0-9a-f]{64}$/i.test(wanted)) return wanted.toLowerCase();
  const [latest] = wanted ? (await artifacts.list({ ...query, name: wanted, order: 'newest', limit: 1 })).items : [];
  if (!latest) throw new Error(`no artifact has the name "${wanted}"`);
  return latest.sha256;
}

async function* checked(body: AsyncIterable<Uint8Array>, sha256: string): AsyncGenerator<Uint8Array> {
  const hash = createHash('sha256');
  try {
    for await (const chunk of body) {
      hash.update(chunk);
      yield chunk;
    }
  } catch (cause) {
    throw new Error("the download was cut off: the connection was lost, or the server's copy is damaged", { cause });
  }
  if (hash.digest('hex') !== sha256) throw new Error('the bytes that arrived do not match their SHA-256');
}

/** A stored text must not be able to steer the terminal that shows it. */
async function* forTerminal(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  const shown = (text: string) => text.replace(/\r(?!\n|$)|[^\t\r\n]+/g, plain);
  for await (const chunk of chunks) yield shown(decoder.decode(chunk, { stream: true }));
  yield decoder.decode();
}

/** A file is replaced only by the whole artifact. A device or a pipe is written to as it is. */
async function save(chunks: AsyncIterable<Uint8Array>, path: string): Promise<void> {
  const present = await stat(path).catch(() => undefined);
  if (present && !present.isFile()) return pipeline(chunks, createWriteStream(path));
  const target = present ? await realpath(path) : path;
  const partial = join(dirname(target), `.readback-${randomUUID()}`);
  try {
    await pipeline(chunks, createWriteStream(partial, { flags: 'wx', mode: present?.mode }));
    await rename(partial, target);
  } catch (cause) {
    await rm(partial, { force: true });
    throw new Error(`${path} was not written: ${(cause as Error).message.replace(/, open .*/, '')}`, { cause });
  }
}

export async function getArtifact(wanted: string, { output, ...asOf }: GetOptions): Promise<void> {
  const client = connect();
  const sha256 = await hashOf(client, wanted, queryOf(asOf));
  const chunks = checked((await client.artifacts.get(sha256, queryOf(asOf))).body!, sha256);
  if (output !== undefined && output !== '-') return save(chunks, output);
  for await (const chunk of process.stdout.isTTY ? forTerminal(chunks) : chunks) {
    if (!(await new Promise((resolve) => process.stdout.write(chunk, (error) => resolve(!error))))) return;
  }
}
