import { isObject, type Json } from '@readback/contracts';
import { embeddedJson, listOf, textOf } from '../translation';
import type { Attributes, Span } from './span';

// Where OTel GenAI, OpenInference, the Vercel AI SDK, Google ADK and pydantic-ai keep each fact, best first.
const TOOL_NAME = ['gen_ai.tool.name', 'tool.name', 'ai.toolCall.name'];
const CALL_ID = ['gen_ai.tool.call.id', 'tool.id', 'tool_call.id', 'ai.toolCall.id'];
const ARGUMENTS = [
  'gen_ai.tool.call.arguments',
  'ai.toolCall.args',
  'ai.toolCall.input',
  'gcp.vertex.agent.tool_call_args',
  'tool_arguments',
  'input.value',
];
const OUTPUT = [
  'gen_ai.tool.call.result',
  'ai.toolCall.result',
  'ai.toolCall.output',
  'gcp.vertex.agent.tool_response',
  'tool_response',
  'output.value',
];
const CONVERSATION = ['gen_ai.conversation.id', 'session.id', 'gcp.vertex.agent.session_id'];

const first = (attributes: Attributes, keys: string[]): Json | undefined =>
  keys.map((key) => attributes.get(key)).find((value) => value !== undefined && value !== null);

export const conversationOf = (span: Span): string | undefined =>
  textOf(first(span.attributes, CONVERSATION) ?? first(span.resource, CONVERSATION));

export const agentOf = (span: Span): string | undefined =>
  textOf(span.attributes.get('gen_ai.agent.name') ?? span.resource.get('service.name'));

const vercelOperation = (span: Span): string => textOf(span.attributes.get('ai.operationId')) ?? span.name;

export const isToolSpan = (span: Span): boolean =>
  span.attributes.get('gen_ai.operation.name') === 'execute_tool' ||
  textOf(span.attributes.get('openinference.span.kind'))?.toUpperCase() === 'TOOL' ||
  vercelOperation(span) === 'ai.toolCall' ||
  span.attributes.has('tool_arguments');

/** OpenTelemetry asks that a span which ended well be left unset, so unset is success unless something says otherwise. */
function succeeded({ status, attributes, exception }: Span): boolean | undefined {
  if (status === 'error' || attributes.has('error.type')) return false;
  return status === 'ok' || !exception || undefined;
}

export function toolCallOf(span: Span) {
  const { attributes } = span;
  const ok = succeeded(span);
  const error = span.statusMessage ?? textOf(span.exception?.get('exception.message') ?? attributes.get('error.type'));
  return {
    name: textOf(first(attributes, TOOL_NAME)) ?? span.name.replace(/^execute_tool /, ''),
    id: textOf(first(attributes, CALL_ID)),
    arguments: embeddedJson(first(attributes, ARGUMENTS)),
    output: embeddedJson(first(attributes, OUTPUT)) ?? (ok ? undefined : error),
    ok,
  };
}

const isAssistant = (role: Json | undefined): boolean => !role || role === 'assistant' || role === 'model';

function genAiTexts({ attributes }: Span): string[] {
  return listOf(embeddedJson(attributes.get('gen_ai.output.messages')))
    .filter(isObject)
    .filter((message) => isAssistant(message.role))
    .map((message) => joined(message.parts, (part) => part.type === 'text' && part.content));
}

function adkTexts({ attributes }: Span): string[] {
  const response = embeddedJson(attributes.get('gcp.vertex.agent.llm_response'));
  if (!isObject(response) || !isObject(response.content)) return [];
  return [joined(response.content.parts, (part) => !part.thought && part.text)];
}

const joined = (parts: Json | undefined, pick: (part: Record<string, Json>) => Json | undefined): string =>
  listOf(parts)
    .filter(isObject)
    .flatMap((part) => textOf(pick(part)) ?? [])
    .join('\n');

const FLAT_TEXT =
  /^(llm\.output_messages\.(\d+)\.message|gen_ai\.completion\.(\d+))\.(content(\.\d+)?|contents\.\d+\.message_content\.text)$/;
const inOrder = new Intl.Collator('en', { numeric: true }).compare;

/** OpenInference, and GenAI before it had structured messages, spread a list over numbered attributes. */
function flattenedTexts({ attributes }: Span): string[] {
  const messages = new Map<string, string[]>();
  for (const key of [...attributes.keys()].filter((name) => FLAT_TEXT.test(name)).sort(inOrder)) {
    const message = FLAT_TEXT.exec(key)![1]!;
    const text = textOf(attributes.get(key));
    const reasoning = key.endsWith('.text') && attributes.get(key.replace(/text$/, 'type')) === 'reasoning';
    if (!text || reasoning || !isAssistant(attributes.get(`${message}.role`))) continue;
    if (!messages.has(message)) messages.set(message, []);
    messages.get(message)!.push(text);
  }
  return [...messages.values()].map((parts) => parts.join('\n'));
}

/** The span around a Vercel generation repeats the text of its last step. */
const vercelTexts = (span: Span): string[] =>
  /\.do(Generate|Stream)$/.test(vercelOperation(span)) ? [textOf(span.attributes.get('ai.response.text')) ?? ''] : [];

/** What the assistant said in a span, one text for each message, by the first convention that has any. */
export function assistantTexts(span: Span): string[] {
  for (const read of [genAiTexts, flattenedTexts, vercelTexts, adkTexts]) {
    const texts = read(span).filter((text) => text.trim() !== '');
    if (texts.length > 0) return texts;
  }
  return [];
}
