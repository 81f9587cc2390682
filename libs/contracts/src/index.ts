export { accessRoutes, type Key, workspaceName } from './api/access';
export { claimRoutes } from './api/claims';
export { definitionRoutes } from './api/definitions';
export { type Accepted, evidenceRoutes, type PublishAnswer, type Rejected } from './api/evidence';
export {
  type AnswerOf,
  type AsOf,
  type BodyInput,
  type BodyOf,
  type Completeness,
  type Page,
  problem,
  type Problem,
  type QueryInput,
  type QueryOf,
  type RouteSpec,
} from './api/route';
export { type ClaimCounts, runRoutes, type RunSummary } from './api/runs';
export {
  type CheckReport,
  claim,
  type Claim,
  type Evidence,
  type Finding,
  FINDING_CODES,
  type FindingCode,
  type Status,
  STATUSES,
} from './claim';
export {
  type CheckDefinition,
  controlDefinition,
  DEFAULT_WITHIN,
  type ControlDefinition,
  type ControlInput,
  EVIDENCE_KINDS,
  type EvidenceKind,
  type Level,
  LEVELS,
} from './control';
export { type ErrorCode, ERRORS, type Fault, faultsText, messageOf, ReadbackError } from './errors';
export {
  type Check,
  type CitationCheck,
  entry,
  type Entry,
  EVENT_TYPES,
  type EventOf,
  type EventType,
  isCitationCheck,
  type LedgerEvent,
  type Outcome,
  PLATFORM_EVENTS,
  type StateCheck,
} from './events';
export { gistOf } from './gist';
export { duration, hash, name } from './fields';
export { type Citation, type ItemInput, ITEMS, type ItemType, parseItem, SOURCE_TYPES } from './items';
export { fitsIn, isObject, type Json, type JsonObject, parseJson, unstorable } from './json';
export { LIMITS, PACKET_LIMITS } from './limits';
export {
  type Authority,
  authorityOf,
  DEFAULT_WORKSPACE,
  type EntryRole,
  type Permission,
  PERMISSIONS,
  PLATFORM,
  PUBLISHES,
  type Role,
  ROLES,
} from './roles';
export { durationMs, instantOf, isoTime, momentOf, timestampFault } from './time';
export { refuse, validate } from './validate';
export type { Demo, RunningServer, ServerOptions } from './server';
export { type Artifact, artifactRoutes } from './api/artifacts';
export { type GradedClaim, type Change, type Alert, changeRoutes } from './api/changes';
export { type Question, questionRoutes } from './api/questions';
export { intakeRoutes } from './api/intake';
export {
  logRoutes,
  type AuditPart,
  type AuditFault,
  type AuditReport,
  type AuditProgress,
  type AuditLine,
  type RestoreReport,
  type ArchiveCommands,
} from './api/log';
export {
  type Verdict,
  type Difference,
  type ReplaySummary,
  type Replay,
  type Rebuild,
  replayRoutes,
} from './api/replays';
export { type Relation, type GraphNode, type GraphEdge, type Graph, provenanceRoutes } from './api/provenance';
export { type Defined, type DefinitionKind, type DefinitionOf, registryUri } from './definition';
export { timestamp } from './fields';
export {
  type MetricDefinition,
  metricDefinition,
  type ParameterDefinition,
  type SegmentDefinition,
  type TemplateDefinition,
  templateDefinition,
} from './measures';
export {
  type Comparison,
  type Exploration,
  type Gap,
  measurement,
  type Measurement,
  type Packet,
  type PacketRerun,
} from './packet';
export { type TemplateSummary, packetRoutes } from './api/packets';
export { type StatusTally, type Overview, type Regraded, overviewRoutes } from './api/overview';
export { type MovedValue, moveLargeValue } from './oversize';
export { checkBrackets } from './brackets';
