import { createHash } from 'node:crypto';
import { pipeline, type Readable, Transform } from 'node:stream';
import { ReadbackError } from '@readback/contracts';

export const damaged = (key: string, how: string) =>
  new ReadbackError('damaged', `The stored object ${key} ${how}. Restore it from a backup.`);

/** Passes `body` on but for its last chunk, which follows only if the hash is right: damage never arrives whole. */
export function checked(body: Readable, key: string, sha256: string): Readable {
  const hash = createHash('sha256');
  let held: Buffer | undefined;
  const check = new Transform({
    transform(chunk: Buffer, _encoding, done) {
      hash.update(chunk);
      const previous = held;
      held = chunk;
      done(null, previous);
    },
    flush(done) {
      if (hash.digest('hex') === sha256) done(null, held);
      else done(damaged(key, 'does not match its hash'));
    },
  });
  // A failure of either stream reaches the reader through `check`.
  return pipeline(body, check, () => undefined);
}
