const KIB = 1024;
const MIB = 1024 * KIB;

export const LIMITS = {
  /** A request body, after inflating. */
  requestBytes: 16 * MIB,
  requestItems: 10_000,
  requestBrackets: 4_000_000,
  otlpRequestBytes: 64 * MIB,
  /** An event in canonical form. */
  eventBytes: MIB,
  eventDepth: 64,
  nameBytes: 512,
  summaryBytes: 16 * KIB,
  artifactBytes: 5 * 1024 * MIB,
  junitBytes: 64 * MIB,
  pageItems: 1_000,
  graphNodes: 5_000,
  /** How many claims one event can give rise to. */
  claimsPerEvent: 4_096,
  /** What grading keeps of one run, by the fold's own estimate. */
  runBytes: 256 * MIB,
  /** The text of a run's calls that no control read when they were recorded, and that a later control can still read. */
  idleRunBytes: 32 * MIB,
  /** The calls that a run's first claim may be compared with, if no index narrows them. Its 2^n-th has a 2^n-th of that. */
  comparisons: 2 ** 19,
  /** Under `latest`: how many claims of a run that ask the same, and give no turn or time, a new call can regrade. */
  followingClaims: 16,
  /** How many of an event's citations may have a quote. */
  quotes: 100,
  /** How many events a claim lists for one kind of evidence or one finding. */
  witnesses: 8,
  /** What one evaluation of a CEL expression may spend: one step per operator, loop turn and value handled. */
  celSteps: 1_000_000,
  /** The instructions of one compiled RE2 pattern. Matching may take each of them for each character. */
  patternSize: 10_000,
  /** The characters of one turn that its searches for claims may read. Each counts all that follows its start. */
  searchedCharacters: 2 ** 28,
  /** The longest that a request waits for a claim to settle or a question to be answered. */
  waitMs: 120_000,
} as const;

export const PACKET_LIMITS = {
  sqlCharacters: 16_384,
  parameters: 32,
  baselinePeriods: 60,
  segments: 8,
  counterchecks: 8,
  examples: 100,
  rows: 100_000,
  timeoutMs: 120_000,
} as const;
