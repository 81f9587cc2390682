export type { Accepted, Claim, Entry, Page, PublishAnswer, Rejected } from '@readback/contracts';
export { Batch, freeze, type Frozen } from './batch';
export type { ClaimQuery } from './claims';
export { RequestError, type RequestErrorCode } from './errors';
export type { EventQuery } from './events';
export type { ItemInput } from './item-input';
export type { ObserveOptions } from './observe';
export { everyItem } from './paging';
export type { ClaimInput, PendingClaim, RecordedClaim } from './pending-claim';
export { type Definitions, Readback, type ReadbackOptions } from './readback';
export type { Recorded } from './recorder';
export type { Run, RunDefaults } from './run';
export type { RunQuery, RunReport } from './runs';
export type { CallOptions, Endpoint } from './transport';
export { type Artifact, type ArtifactQuery, type ArtifactBody, type UploadOptions, type Artifacts } from './artifacts';
export {
  type Alert,
  type Change,
  type GradedClaim,
  type ChangeQuery,
  type FollowOptions,
  type Changes,
} from './changes';
export { type Question, type QuestionQuery, type QuestionInput, type AnswerInput, type Questions } from './questions';
export {
  type Checkpoint,
  ProofError,
  type ProvenEntry,
  type Receipt,
  verifyCheckpoint,
  verifyConsistency,
  verifyReceipt,
} from '@readback/proof';
export { type LogQuery, type Log } from './log';
export type { Difference, Rebuild, Replay, ReplaySummary } from '@readback/contracts';
export { type ReplayRequest, type Replays } from './replays';
export type { Graph, GraphEdge, GraphNode } from '@readback/contracts';
export { type GraphQuery, type Provenance } from './provenance';
export { type PacketQuery, type Packets } from './packets';
