import { sha256 } from './sha256';
import { canonical } from './canonical';
import { type Checkpoint, readProof, verifyCheckpoint, workspaceOf } from './checkpoint';
import { entryText, isEntry, leafText, type ProvenEntry } from './entry';
import { membersOf, ProofError } from './failure';
import { provesInclusion } from './merkle';
import { leafHash } from './tree';

/** The proof that one entry is in a log. */
export interface Receipt {
  /** The text whose SHA-256 is the entry's id. */
  entry: string;
  leaf: string;
  index: number;
  /** In base64. */
  proof: string[];
  checkpoint: string;
}

function shaped(receipt: unknown): Receipt {
  const { entry, leaf, index, proof, checkpoint, ...others } = { ...(receipt as Record<string, unknown>) };
  if (typeof entry !== 'string' || typeof leaf !== 'string' || typeof checkpoint !== 'string')
    throw new ProofError('malformed', 'a receipt has entry, leaf, index, proof and checkpoint');
  if (typeof index !== 'number') throw new ProofError('malformed', "the receipt's index is not a number");
  const [added] = Object.keys(others);
  if (added !== undefined)
    throw new ProofError('malformed', `no receipt has or proves a field "${added.slice(0, 50)}"`);
  return { entry, leaf, index, proof, checkpoint } as Receipt;
}

/**
 * The entry that a receipt proves, and the checkpoint that holds it. Throws a ProofError if it proves none.
 * `key` is the log's verifier key, from a source that the caller trusts.
 */
export function verifyReceipt(given: unknown, key: string): { entry: ProvenEntry; checkpoint: Checkpoint } {
  const receipt = shaped(given);
  const checkpoint = verifyCheckpoint(receipt.checkpoint, key);
  if (!provesInclusion(leafHash(receipt.leaf), receipt.index, checkpoint, readProof(receipt.proof)))
    throw new ProofError('bad_proof', "the proof does not lead from the leaf to the checkpoint's root");

  const entry = { ...membersOf(receipt.entry, 'the entry'), ...membersOf(receipt.leaf, 'the leaf') };
  if (!isEntry(entry) || receipt.leaf !== leafText(sha256(receipt.entry), entry.recorded_at, receipt.index))
    throw new ProofError('bad_entry', 'the entry is not the one that the leaf names');
  if (receipt.entry !== entryText({ ...entry, workspace: workspaceOf(checkpoint) }, canonical(entry.event)))
    throw new ProofError('bad_entry', `the entry is not in the canonical form of an entry of ${checkpoint.origin}`);
  return { entry, checkpoint };
}
