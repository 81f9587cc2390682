import { createHash } from 'node:crypto';
import {
  canonical,
  checkpointText,
  entryText,
  exportHeader,
  exportLine,
  hexToBase64,
  inclusionSpans,
  leafText,
  NoteSigner,
  originOf,
} from '..';

const digest = (...parts: (string | Buffer)[]) =>
  parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest();

/** RFC 6962's definition of a tree's hash, word for word. */
export function treeHash(leaves: string[]): string {
  if (leaves.length === 1) return digest('\0', leaves[0]!).toString('hex');
  const split = 2 ** Math.floor(Math.log2(leaves.length - 1));
  const halves = [leaves.slice(0, split), leaves.slice(split)].map((half) => Buffer.from(treeHash(half), 'hex'));
  return digest('\x01', ...halves).toString('hex');
}

/** A signed log of these events in the workspace `acme`. */
export function logOf(events: object[], seed = 1) {
  const signer = new NoteSigner(originOf('test', 'acme'), new Uint8Array(32).fill(seed));
  const origin = { workspace: 'acme', publisher: 'härness', role: 'observer' };
  const entries = events.map((event, seq) => {
    const body = entryText(origin, canonical(event));
    const [id, recorded_at] = [digest(body).toString('hex'), new Date(1_780_000_000_000 + 2 * seq).toISOString()];
    return {
      body,
      leaf: leafText(id, recorded_at, seq),
      line: exportLine({ ...origin, seq, id, recorded_at }, canonical(event)),
    };
  });
  const leaves = entries.map(({ leaf }) => leaf);
  const checkpoint = (size = leaves.length) =>
    signer.sign(checkpointText({ origin: signer.name, size, root: treeHash(leaves.slice(0, size)) }));
  const receipt = (index: number) => ({
    entry: entries[index]!.body,
    leaf: leaves[index]!,
    index,
    proof: inclusionSpans(index, leaves.length).map(({ start, end }) =>
      hexToBase64(treeHash(leaves.slice(start, end))),
    ),
    checkpoint: checkpoint(),
  });
  return {
    signer,
    key: signer.key,
    checkpoint,
    receipt,
    lines: [exportHeader(checkpoint()), ...entries.map(({ line }) => line)],
  };
}

export const claims = (count: number) =>
  Array.from({ length: count }, (_, at) => ({ type: 'claim', summary: `№ ${at} \0 \ud800` }));
