import { type Checkpoint, hexToBase64, membersOf, NoteVerifier, ProofError, verifyCheckpoint } from '@readback/proof';
import { existsSync } from 'node:fs';
import { openInput } from '../input/open-input';
import { readLines, smallText } from './lines';

/** What the auditor brings, as against what is shown to them. */
export interface Trust {
  key: string;
  kept?: Checkpoint;
}

export const readSmall = async (path: string): Promise<string> => smallText(readLines(await openInput(path)), path);

/** A signed note from a text that has lost its blank lines: one belongs before the signatures. */
export const noteOf = (text: string): string => text.replace('\n— ', '\n\n— ');

/** `key` is a verifier key or the name of a file that holds one. */
export async function readTrust(options: { key: string; checkpoint?: string }): Promise<Trust> {
  const key = (existsSync(options.key) ? await readSmall(options.key) : options.key).trim();
  try {
    new NoteVerifier(key);
  } catch (cause) {
    throw new Error('--key is neither a verifier key nor a file that holds one: "readback log key" prints it', {
      cause,
    });
  }
  if (options.checkpoint === undefined) return { key };
  const text = await readSmall(options.checkpoint);
  try {
    const note = text.startsWith('{') ? String(membersOf(text, 'the JSON').checkpoint) : noteOf(text);
    return { key, kept: verifyCheckpoint(note, key) };
  } catch (error) {
    throw error instanceof ProofError
      ? new ProofError(error.code, `in ${options.checkpoint}, ${error.message}`)
      : error;
  }
}

export const headOf = ({ origin, size, root }: Checkpoint) => ({ origin, size, root: hexToBase64(root) });

/** What no file can show, and `more` that this kind does not. */
export const unchecked = ({ kept }: Trust, more: string[]): string[] => [
  "that the key is the log's own: get it from a source that you trust",
  ...(kept ? [] : ['that the history is the one shown earlier: pass --checkpoint with one that you kept']),
  'that what publishers reported is true and complete, or that the clock was right',
  ...more,
];
