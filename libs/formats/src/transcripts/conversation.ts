import { isObject, type Json, type JsonObject } from '@readback/contracts';
import { listOf, textOf } from '../translation';
import { isToolBlock, readAnthropicMessage } from './anthropic';
import { readChatMessage } from './openai-chat';
import { isResponsesItem, readResponsesItem } from './openai-responses';
import { content, type MessageReader, type Step, unreadable } from './step';
import { readTau2Message } from './tau2';

const READERS = {
  openai: readChatMessage,
  anthropic: readAnthropicMessage,
  responses: readResponsesItem,
  tau2: readTau2Message,
} satisfies Record<string, MessageReader>;

export type TranscriptFormat = keyof typeof READERS;

export interface Conversation {
  /** The steps of each message. */
  messages: Step[][];
  /** The system prompt, where the format keeps it apart from the messages. */
  preamble: Step[];
  /** What the record calls itself. Equal messages under different labels are different conversations. */
  labels: Record<string, string>;
  /** False when the record continues a conversation that it does not hold. */
  whole: boolean;
}

const READ_MEMBERS = ['tool_calls', 'function_call'];
const LABELS = ['id', 'conversation_id', 'session_id', 'thread_id', 'run_id', 'task_id', 'trial'];

/** Whether a value is one message of a conversation, and not a conversation. */
const isMessage = (value: Json): boolean =>
  isObject(value) && !messagesOf(value) && (typeof value.role === 'string' || isResponsesItem(value));

function messagesOf(record: JsonObject): Json[] | undefined {
  const held = [record.messages, record.traj, record.items].find((list) => Array.isArray(list));
  if (held) return held;
  const { input, output } = record;
  if (!Array.isArray(input) && !Array.isArray(output)) return undefined;
  return [...(typeof input === 'string' ? [{ role: 'user', content: input }] : listOf(input)), ...listOf(output)];
}

/** The format that a message gives away. One with only text reads the same in all of them. */
function formatOf(message: Json): TranscriptFormat | undefined {
  if (!isObject(message)) return undefined;
  const calls = listOf(message.tool_calls);
  if ([message, ...calls].some((part) => isObject(part) && ('requestor' in part || 'turn_idx' in part))) return 'tau2';
  if (isResponsesItem(message)) return 'responses';
  if (listOf(message.content).some(isToolBlock)) return 'anthropic';
  return calls.length > 0 || message.function_call || message.tool_call_id ? 'openai' : undefined;
}

/** Members in which other formats keep calls. To pass over one would accuse a true claim of having no call. */
function unknownParts(message: JsonObject): Step[] {
  if (message.role === undefined) return [];
  return Object.entries(message)
    .filter(
      ([key, value]) =>
        /^parts$|^(tool|function)_?(call|invocation|use|result)s?$/i.test(key) &&
        !READ_MEMBERS.includes(key) &&
        (isObject(value) || listOf(value).length > 0),
    )
    .map(([key, value]) => unreadable(`no format that can be imported has "${key}"`, value));
}

/** Reads a list of messages, or a record that holds one. Undefined if the value is neither. */
export function readConversation(value: Json, format?: TranscriptFormat): Conversation | undefined {
  const record = isObject(value) ? value : {};
  const messages = Array.isArray(value) ? value : messagesOf(record);
  if (!messages?.some(isMessage)) return undefined;

  const shapes = messages.map(formatOf);
  const usual = format ?? (shapes.includes('tau2') ? 'tau2' : (shapes.find(Boolean) ?? 'openai'));
  const read = (message: Json, at: number): Step[] => {
    if (!isObject(message)) return [unreadable('a message is not an object', message)];
    return [...readAs(shapes[at] ?? usual, message), ...unknownParts(message)];
  };
  const readAs = (shape: TranscriptFormat, message: JsonObject): Step[] => {
    if (shape === usual || (usual === 'tau2' && shape === 'openai')) return READERS[usual](message);
    // Another format's reader would pass over the calls in it without a word.
    return format ? [unreadable(`in the format ${shape}, not ${format}`, message)] : READERS[shape](message);
  };
  const onlyOutput = Array.isArray(record.output) && !record.input && !record.messages;
  return {
    messages: messages.map(read),
    preamble: content({ role: 'system', content: record.system ?? textOf(record.instructions) ?? null }),
    labels: Object.fromEntries(LABELS.flatMap((key) => (textOf(record[key]) ? [[key, textOf(record[key])!]] : []))),
    whole: !onlyOutput && !record.previous_response_id && !(Array.isArray(record.output) && record.conversation),
  };
}
