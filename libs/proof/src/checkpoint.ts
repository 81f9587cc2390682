import { base64ToHex, hexToBase64 } from './base64';
import { ProofError } from './failure';
import { provesConsistency, type TreeHead } from './merkle';
import { NoteVerifier } from './note';

/** What a C2SP tlog-checkpoint says. `root` is in hex. */
export interface Checkpoint extends TreeHead {
  origin: string;
}

const BODY = /^(.+)\n(0|[1-9]\d{0,14})\n(.{44})\n/;

/** The name of a workspace's log, and of the key that signs it. */
export const originOf = (installation: string, workspace: string): string => `readback/${installation}/${workspace}`;

export const workspaceOf = ({ origin }: Checkpoint): string => origin.slice(origin.lastIndexOf('/') + 1);

export const checkpointText = ({ origin, size, root }: Checkpoint): string =>
  `${origin}\n${size}\n${hexToBase64(root)}\n`;

/** What a checkpoint says, whoever signed it. */
export function readCheckpoint(text: string): Checkpoint {
  const [, origin = '', size, encoded = ''] = BODY.exec(text) ?? [];
  const root = base64ToHex(encoded);
  if (root?.length !== 64) throw new ProofError('malformed', 'the checkpoint lacks its origin, size or root');
  return { origin, size: Number(size), root };
}

/** What a signed checkpoint says. Throws a ProofError unless `key`, a verifier key, signed it for its own log. */
export function verifyCheckpoint(note: string, key: string): Checkpoint {
  const verifier = new NoteVerifier(key);
  const checkpoint = readCheckpoint(verifier.open(note));
  if (checkpoint.origin !== verifier.name)
    throw new ProofError('bad_signature', `the checkpoint is of ${checkpoint.origin}, and the key of ${verifier.name}`);
  return checkpoint;
}

/** The hashes of a proof as the API gives it, in hex. */
export function readProof(proof: unknown): string[] {
  if (!Array.isArray(proof)) throw new ProofError('malformed', 'the proof is not a list of hashes');
  return proof.map((hash: unknown) => (typeof hash === 'string' && base64ToHex(hash)) || '');
}

/** Throws a ProofError unless `proof`, in base64, shows that the larger of two verified checkpoints extends the other. */
export function verifyConsistency(one: Checkpoint, other: Checkpoint, proof: unknown): void {
  const [older, newer] = one.size <= other.size ? [one, other] : [other, one];
  if (older.origin !== newer.origin || !provesConsistency(older, newer, readProof(proof))) {
    throw new ProofError('bad_proof', `the log of ${newer.size} entries is not shown to extend that of ${older.size}`);
  }
}
