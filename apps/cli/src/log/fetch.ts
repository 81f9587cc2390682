import { messageOf } from '@readback/contracts';
import type { LogQuery } from '@readback/sdk';
import { createWriteStream } from 'node:fs';
import { rename, rm, stat } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { connect } from '../connect';
import { type JsonOption, queryOf } from '../options';
import { jsonText } from '../output/terminal';

export interface FetchOptions extends JsonOption {
  output?: string;
}

type Chunks = AsyncIterable<Uint8Array> | string[];

/** A file gets its name only once it is whole, so that a failure never replaces an earlier one. */
async function save(chunks: Chunks, file: string | undefined): Promise<void> {
  if (file === undefined || file === '-') {
    return pipeline(chunks, process.stdout, { end: false }).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'EPIPE') throw error;
    });
  }
  const isSpecial = (await stat(file).catch(() => undefined))?.isFile() === false;
  if (isSpecial) return pipeline(chunks, createWriteStream(file));
  const partial = `${file}.${process.pid}.partial`;
  try {
    await pipeline(chunks, createWriteStream(partial, { flush: true }));
    await rename(partial, file);
  } finally {
    await rm(partial, { force: true });
  }
}

const saveJson = (value: unknown, file: string | undefined) => save([`${jsonText(value, 2)}\n`], file);

export async function key({ output, json }: FetchOptions): Promise<void> {
  const key = await connect().log.key();
  await (json ? saveJson({ key }, output) : save([`${key}\n`], output));
}

export async function checkpoint({ output, json, ...asOf }: FetchOptions): Promise<void> {
  const checkpoint = await connect().log.checkpoint(queryOf<LogQuery>(asOf));
  await (json ? saveJson({ checkpoint }, output) : save([checkpoint], output));
}

export async function consistency(from: string, to: string, { output }: FetchOptions): Promise<void> {
  await saveJson(await connect().log.consistency(Number(from), Number(to)), output);
}

export async function receipt(id: string, { output, json, ...asOf }: FetchOptions): Promise<void> {
  await saveJson(await connect().log.receipt(id, queryOf<LogQuery>(asOf)), output);
}

async function* whole(body: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  try {
    yield* body;
  } catch (cause) {
    throw new Error(`the export broke off (${messageOf(cause)}); the server's log may have the cause`, { cause });
  }
}

export async function exportLog({ output, json, ...asOf }: FetchOptions): Promise<void> {
  await save(whole(await connect().log.export(queryOf<LogQuery>(asOf))), output);
}
