import { fitsIn, type ItemInput, type Json, LIMITS } from '@readback/contracts';
import type { Translation } from '../translation';
import { agentOf, assistantTexts, conversationOf, isToolSpan, toolCallOf } from './conventions';
import { readSpans, type Span } from './span';

type SpanItem = ItemInput<'turn' | 'action' | 'result'>;

const rfc3339 = (nanos: bigint): string =>
  `${new Date(Number(nanos / 1_000_000n)).toISOString().slice(0, -1)}${String(nanos % 1_000_000n).padStart(6, '0')}Z`;

const when = (nanos: bigint) => (nanos > 0n ? { event_ts: rfc3339(nanos) } : { undated: true });

/**
 * A span's items, in the run of its trace. They depend on no other span, since spans arrive in any order and grouping:
 * so a turn's number is the microsecond at which its span ended.
 */
function spanItems(span: Span, agent: string | undefined): SpanItem[] {
  const { traceId, spanId, start } = span;
  const end = span.end || start;
  const turn = Number(end / 1_000n);
  const common = (part: string, nanos: bigint) => ({
    run: traceId,
    agent,
    idempotency_key: `otlp:${traceId}:${spanId}:${part}`,
    metadata: { trace_id: traceId, span_id: spanId },
    ...when(nanos),
  });
  if (!isToolSpan(span)) {
    return assistantTexts(span).map((text, at, all) => ({
      type: 'turn',
      ...common(`turn:${at}`, end),
      turn: turn - (all.length - 1 - at),
      role: 'assistant',
      text,
    }));
  }
  const { id, name, ok, output, arguments: input } = toolCallOf(span);
  // A model's call ids can repeat within a conversation.
  const call_id = `${id ?? 'call'}#${spanId}`;
  return [
    { type: 'action', ...common('action', start), call_id, name, arguments: input, turn: turn || undefined },
    { type: 'result', ...common('result', end), call_id, ok, output },
  ];
}

interface Trace {
  spans: Map<string, { parentId?: string; run?: string }>;
  waiting: { spanId: string; items: SpanItem[] }[];
  rooted: boolean;
}

/** The conversation that a span or its nearest ancestor names, else the trace. Each span on the way keeps the answer. */
function runOf(traceId: string, { spans }: Trace, spanId: string): string {
  const path = new Set<{ run?: string }>();
  let span = spans.get(spanId);
  while (span && span.run === undefined && !path.has(span)) {
    path.add(span);
    span = spans.get(span.parentId ?? '');
  }
  const run = span?.run ?? traceId;
  for (const descendant of path) descendant.run = run;
  return run;
}

/**
 * Translates a series of requests as one. A parent ends, and is exported, after its children, and may be the only span
 * that names the conversation: so a trace's items are held back until its root has come, or until `finish`.
 */
export class TraceTranslator {
  private readonly traces = new Map<string, Trace>();

  /** `agent` replaces the agent that the spans name. */
  constructor(private readonly agent?: string) {}

  add(request: Json): Translation {
    const { spans, unused } = readSpans(request);
    const skipped: string[] = [];
    for (const span of spans) {
      const trace: Trace = this.traces.get(span.traceId) ?? { spans: new Map(), waiting: [], rooted: false };
      this.traces.set(span.traceId, trace);
      if (trace.spans.has(span.spanId)) {
        skipped.push('repeated span');
        continue;
      }
      const [run, agent] = [conversationOf(span), this.agent ?? agentOf(span)];
      // Any number of spans can share these two, so a long one is refused before it is copied into their items.
      if (![run, agent].every((name = '') => fitsIn(name, LIMITS.nameBytes))) {
        const reason = `its conversation id and its agent must be at most ${LIMITS.nameBytes} bytes`;
        unused.push({ where: `span ${span.spanId}`, reason });
        continue;
      }
      trace.spans.set(span.spanId, { parentId: span.parentId, run });
      trace.rooted ||= span.parentId === undefined;
      const items = spanItems(span, agent);
      if (items.length > 0) trace.waiting.push({ spanId: span.spanId, items });
      else skipped.push('span without a tool call or assistant text');
    }
    const rooted = [...new Set(spans.map((span) => span.traceId))].filter((id) => this.traces.get(id)!.rooted);
    return { items: this.release(rooted), unused, skipped };
  }

  /** The items of the traces whose root never came. */
  finish(): ItemInput[] {
    return this.release([...this.traces.keys()]);
  }

  private release(traceIds: string[]): ItemInput[] {
    return traceIds.flatMap((traceId) => {
      const trace = this.traces.get(traceId)!;
      return trace.waiting.splice(0).flatMap(({ spanId, items }) => {
        const run = runOf(traceId, trace, spanId);
        return items.map((item) => ({ ...item, run }));
      });
    });
  }
}

/**
 * One `ExportTraceServiceRequest`, parsed from JSON or given by `decodeTraceRequest`, as items; `unused` has one entry
 * for each rejected span. Throws a ReadbackError if it is no such request.
 *
 * The same request again gives the same items. A span sent again without the parent that named its conversation keeps
 * its `idempotency_key`, so it is never counted twice.
 */
export function translateTraces(request: Json): Translation {
  const translator = new TraceTranslator();
  const translation = translator.add(request);
  return { ...translation, items: [...translation.items, ...translator.finish()] };
}
