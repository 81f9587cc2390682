import { isObject, type Json } from '@readback/contracts';
import { call, content, type MessageReader, result, roleOf, type Step, unreadable } from './step';

function toolCall(entry: Json): Step {
  if (!isObject(entry)) return unreadable('a tool call is not an object', entry);
  // Logs written by frameworks often leave the `function` wrapper out.
  const tool = [entry.function, entry.custom].find(isObject) ?? entry;
  return call(entry.id, tool.name, tool.arguments ?? tool.input ?? tool.args, entry);
}

/** OpenAI Chat Completions. The older `function_call` has no id, so its result is found by name. */
export const readChatMessage: MessageReader = (message) => {
  const role = roleOf(message);
  if (role === 'tool') return [result(message.tool_call_id, message.content)];
  if (role === 'function') return [result(message.name, message.content)];

  const calls = [message.tool_calls ?? []].flat().map(toolCall);
  const older = message.function_call;
  if (isObject(older)) calls.push(call(older.name, older.name, older.arguments, older));
  const said = content({ ...message, content: message.content ?? message.refusal ?? null });
  if (role === 'assistant' || calls.length === 0) return [...said, ...calls];
  return [...said, unreadable('tool calls in a message that is not the assistant’s', message)];
};
