import { ignoring } from '@readback/platform';
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { link, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';

export const readSecretFile = async (file: string): Promise<string | undefined> =>
  existsSync(file) ? (await readFile(file, 'utf8')).trim() : undefined;

/** Writes a secret that only its owner can read, whole or not at all. Gives the file's, if another was first. */
export async function writeSecretFile(file: string, secret: string): Promise<string> {
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  const draft = `${file}.${randomUUID()}`;
  await writeFile(draft, `${secret}\n`, { mode: 0o600, flush: true });
  await link(draft, file)
    .catch(ignoring('EEXIST'))
    .finally(() => rm(draft));
  return (await readSecretFile(file))!;
}
