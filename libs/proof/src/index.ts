export { sha256 } from './sha256';
export { hexToBase64 } from './base64';
export { canonical } from './canonical';
export {
  type Checkpoint,
  checkpointText,
  originOf,
  readCheckpoint,
  verifyCheckpoint,
  verifyConsistency,
} from './checkpoint';
export { entryText, leafText, type ProvenEntry } from './entry';
export { exportHeader, exportLine, ExportVerifier } from './export';
export { membersOf, ProofError } from './failure';
export {
  consistencySpans,
  inclusionSpans,
  provesConsistency,
  provesInclusion,
  type Span,
  subtreesOf,
  type TreeHead,
} from './merkle';
export { NoteSigner, NoteVerifier } from './note';
export { type Receipt, verifyReceipt } from './receipt';
export { Frontier, leafHash, nodeHash, type TreeNode } from './tree';
