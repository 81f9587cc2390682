import type { Json, JsonObject } from '@readback/contracts';
import { call, content, type MessageReader, otherPart, result, skipped, type Step, typeOf } from './step';

const LISTINGS = ['mcp_list_tools', 'mcp_approval_request', 'mcp_approval_response'];

export const isResponsesItem = (item: Json): boolean => /^reasoning$|_call(_output)?$/.test(typeOf(item));

function callSteps(item: JsonObject): Step[] {
  const { type: _type, id, call_id, name, status, error, output, outputs, results, result: single, ...rest } = item;
  const builtIn = !['function_call', 'custom_tool_call', 'mcp_call'].includes(typeOf(item));
  const made = builtIn
    ? call(call_id ?? id, typeOf(item).replace(/_call$/, ''), rest.action ?? rest, item)
    : call(call_id ?? id, name, rest.arguments ?? rest.input, item);
  // With a `call_id` the caller runs the tool, and `status` says only that the model finished asking.
  if (call_id) return [made.kind === 'call' ? { ...made, alongside: true } : made];
  const ok = error || status === 'failed' ? false : status === 'completed' || undefined;
  const answer = error ?? output ?? outputs ?? results ?? single ?? undefined;
  return ok === undefined && answer === undefined ? [made] : [made, result(id, answer, ok)];
}

/** An input or output item of the OpenAI Responses API. */
export const readResponsesItem: MessageReader = (item) => {
  const type = typeOf(item);
  if (type === '' || type === 'message') return content(item);
  if (type.endsWith('_call')) return callSteps(item);
  if (type.endsWith('_call_output')) return [result(item.call_id ?? item.id, item.output)];
  return [LISTINGS.includes(type) ? skipped(type, item) : otherPart(item)];
};
