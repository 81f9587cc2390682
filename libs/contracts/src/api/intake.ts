import { z } from 'zod';
import { hash, jsonObject } from '../fields';
import type { RouteSpec } from './route';

const noStream = { path: '/mcp', permission: 'read', status: 405, answer: 'text/plain' } as const;

export const intakeRoutes = {
  mcp: {
    method: 'POST',
    path: '/mcp',
    summary: "The Model Context Protocol, over stateless Streamable HTTP. Each tool checks the key's role",
    permission: 'read',
    body: jsonObject.describe('A JSON-RPC message.'),
    answer: jsonObject.describe('A JSON-RPC response.'),
  },
  mcpStream: { ...noStream, method: 'GET', summary: 'Answers 405: the MCP server sends nothing unasked' },
  mcpEnd: { ...noStream, method: 'DELETE', summary: 'Answers 405: the MCP server keeps no sessions' },
  traces: {
    method: 'POST',
    path: '/v1/traces',
    summary: 'OTLP/HTTP traces, in protobuf or JSON. Tool spans become actions and results, and assistant text turns',
    permission: 'gather',
    body: jsonObject.describe('An ExportTraceServiceRequest.'),
    answer: z.object({
      partialSuccess: z.object({ rejectedSpans: z.string(), errorMessage: z.string() }).optional(),
    }),
  },
  webhook: {
    method: 'POST',
    path: '/v1/webhooks/:provider',
    summary: "A configured provider's webhook, stored as an ack. Its signature stands in for a key",
    permission: 'public',
    params: z.object({ provider: z.string() }),
    body: jsonObject.describe("The provider's payload."),
    answer: z.object({
      id: hash,
      seq: z.int().optional().describe('Absent while the ack is only queued (202).'),
      duplicate: z.boolean().optional(),
    }),
  },
} as const satisfies Record<string, RouteSpec>;
