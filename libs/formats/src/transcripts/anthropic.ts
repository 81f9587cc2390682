import type { Json, JsonObject } from '@readback/contracts';
import { call, content, type MessageReader, okUnless, result, type Step, typeOf } from './step';

const CALL = /(^|_)tool_use$/;
const RESULT = /(^|_)tool_result$/;

export const isToolBlock = (block: Json): boolean => CALL.test(typeOf(block)) || RESULT.test(typeOf(block));

function toolBlock(block: JsonObject): Step | undefined {
  if (CALL.test(typeOf(block))) return call(block.id, block.name, block.input, block);
  if (!RESULT.test(typeOf(block))) return undefined;
  // A tool that the API runs itself has no `is_error`: its content has an error type instead.
  const failed = typeOf(block.content ?? null).endsWith('_tool_result_error') || block.is_error;
  return result(block.tool_use_id, block.content, okUnless(failed));
}

/** Anthropic Messages, with client, server and MCP tools. */
export const readAnthropicMessage: MessageReader = (message) => content(message, toolBlock);
