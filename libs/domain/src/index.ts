export { type Expression, expression, ExpressionError } from './controls/cel';
export { compileControl } from './controls/compile';
export type { Control } from './controls/control';
export type { Changes, CheckChange, GradeChange, Watch } from './fold/changes';
export { Fold, FOLD_VERSION } from './fold/fold';
export { RunCache } from './fold/run-cache';
export { MemorySource } from './fold/memory-source';
export { RUN_TYPES } from './fold/run';
export type { FoldSource } from './fold/source';
export type { DueCheck, Grade } from './grading/grade';
export { obtain } from './grading/signal';
export { posOf, type Subject } from './grading/subject';
export { UnboundFinder } from './grading/unbound';
export { type Draft, draftOf, type Objection, platformDraft, type Publisher } from './ledger/draft';
export type { Lookups } from './ledger/earlier';
export { happenedAt, is, isObserved, ownRun, type Recorded, runOf, type Stored } from './ledger/recorded';
export { eventIdOf, ref, refsOf, sourceRef } from './ledger/refs';
export {
  type Fate,
  type Head,
  sequence,
  type Sequenced,
  SEQUENCING_VERSION,
  type StreamRecord,
} from './ledger/sequence';
export { type Judgement, judgeState, type Reading } from './reading/judge-state';
export { toDot } from './provenance/dot';
export { linksOf, witnessesOf } from './provenance/links';
export { toProv } from './provenance/prov';
export { type Direction, type Edge, type Terrain, walk } from './provenance/walk';
