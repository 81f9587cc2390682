import { isObject, type Json } from '@readback/contracts';
import { listOf } from '../translation';
import { readChatMessage } from './openai-chat';
import { type MessageReader, okUnless, result, roleOf, skipped } from './step';

/** A tau2-bench simulation. The simulated user has tools too, and what it does with them is not the agent's work. */
export const readTau2Message: MessageReader = (message) => {
  const role = roleOf(message);
  if (Array.isArray(message.tool_messages)) return message.tool_messages.filter(isObject).flatMap(readTau2Message);
  if (role === 'tool') {
    if (message.requestor === 'user') return [skipped('user’s tool result', message.content ?? null)];
    return [result(message.id, message.content, okUnless(message.error))];
  }
  const byUser = (entry: Json) => role === 'user' || (isObject(entry) && entry.requestor === 'user');
  const calls = listOf(message.tool_calls);
  return [
    ...readChatMessage({ ...message, tool_calls: calls.filter((entry) => !byUser(entry)) }),
    ...calls.filter(byUser).map((entry) => skipped('user’s tool call', entry)),
  ];
};
