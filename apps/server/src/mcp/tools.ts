import { Injectable } from '@nestjs/common';
import type { CallToolResult, Tool } from '@modelcontextprotocol/sdk/types.js';
import {
  LIMITS,
  type Permission,
  PERMISSIONS,
  ReadbackError,
  type Role,
  unstorable,
  validate,
} from '@readback/contracts';
import { z } from 'zod';
import { permit } from '../access/guard';
import { Admission } from '../http/admission';
import { PATIENCE_MS } from '../http/places';
import { asReadbackError } from '../http/problems';
import type { Caller } from '../http/route';

export interface ToolCall {
  caller: Caller;
  /** Makes a signal that aborts when the client goes away. One is costly, and few tools wait. */
  departure: () => AbortSignal;
}

export interface McpTool<S extends z.ZodType = z.ZodType, Answer extends object = object> {
  /** Letters, digits and underscores: the large model APIs refuse a dot. */
  name: string;
  /** Other names that call it and are not advertised. */
  aliases?: string[];
  /** Written for a model: when to use the tool, and how. */
  description: string;
  /** A key without it is not shown the tool, and cannot call it. */
  permission: Exclude<Permission, 'public'>;
  /** It writes nothing to the ledger. */
  readOnly?: boolean;
  /** It only queries and never waits, so it takes its turn among the workspace's reads. */
  queries?: boolean;
  /** An object schema. An argument that is `null` is absent. */
  input: S;
  /** What to advertise in place of `input`, for a tool that validates its arguments itself. */
  advertised?: z.ZodType;
  /** Gives a JSON object. A ReadbackError becomes a tool error that the model can read. */
  run(input: z.output<S>, call: ToolCall): Promise<Answer>;
  /** Whether an answer is one that the model must act on as a failure. */
  failed?(answer: Answer): boolean;
}

function listingOf({ name, description, readOnly = false, input, advertised = input }: McpTool): Tool {
  const { $schema, ...inputSchema } = z.toJSONSchema(advertised, { io: 'input', unrepresentable: 'any' });
  return {
    name,
    description,
    inputSchema: inputSchema as Tool['inputSchema'],
    annotations: { readOnlyHint: readOnly, destructiveHint: false, openWorldHint: false },
  };
}

const resultOf = (answer: object, isError: boolean): CallToolResult => ({
  content: [{ type: 'text', text: JSON.stringify(answer) }],
  structuredContent: { ...answer },
  isError,
});

/** The tools that `/mcp` offers. A feature adds its own from a constructor. */
@Injectable()
export class McpTools {
  private readonly byName = new Map<string, McpTool>();
  private readonly listings: { roles: readonly Role[]; listing: Tool }[] = [];

  constructor(private readonly admission: Admission) {}

  add<S extends z.ZodType, Answer extends object>(tool: McpTool<S, Answer>): void {
    for (const name of [tool.name, ...(tool.aliases ?? [])]) {
      if (this.byName.has(name)) throw new Error(`two MCP tools are named ${name}`);
      this.byName.set(name, tool);
    }
    this.listings.push({ roles: PERMISSIONS[tool.permission], listing: listingOf(tool) });
  }

  list(role: Role): Tool[] {
    return this.listings.filter(({ roles }) => roles.includes(role)).map(({ listing }) => listing);
  }

  /** Undefined if there is no such tool. */
  async call(name: string, given: Record<string, unknown>, call: ToolCall): Promise<CallToolResult | undefined> {
    const tool = this.byName.get(name);
    if (!tool) return undefined;
    try {
      permit(call.caller, tool.permission);
      const present = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null));
      const cause = !tool.advertised && unstorable(present, LIMITS.eventDepth);
      if (cause) throw new ReadbackError('invalid_request', `the input ${cause}`);
      const run = () => tool.run(validate(tool.input, present), call);
      const answer = await (tool.queries ? this.admission.reads.hold(call.caller.workspace, run, PATIENCE_MS) : run());
      return resultOf(answer, tool.failed?.(answer) ?? false);
    } catch (error) {
      const { code, message, retryable } = asReadbackError(error);
      return resultOf({ code, message, retryable }, true);
    }
  }
}
