export { cloudEventItems, type MessageHeaders, structuredCloudEventItems } from './cloud-events';
export { junitItems, type JunitReport, readJunit } from './junit';
export {
  decodeTraceRequest,
  encodeTraceFailure,
  encodeTraceResponse,
  traceResponse,
  type TraceResponse,
} from './otlp/protobuf';
export { isOtlpRequest } from './otlp/span';
export { TraceTranslator, translateTraces } from './otlp/traces';
export { type Conversation, readConversation, type TranscriptFormat } from './transcripts/conversation';
export { type RunOptions, translateConversation, type TranslatedRun } from './transcripts/run';
export type { Translation, Unused } from './translation';
