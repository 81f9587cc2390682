import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js';
import {
  CallToolRequestSchema,
  CancelledNotificationSchema,
  ErrorCode,
  ListToolsRequestSchema,
  McpError,
} from '@modelcontextprotocol/sdk/types.js';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import { Controller } from '@nestjs/common';
import { intakeRoutes, type Json, messageOf, ReadbackError } from '@readback/contracts';
import { Settings } from '../config/settings';
import { decodeJson, decodeText, readBytes } from '../http/body';
import { type Call, Called, departure, Route } from '../http/route';
import { Api } from '../operations/openapi';
import { originCheck } from './origins';
import { McpTools, type ToolCall } from './tools';

type Routes = typeof intakeRoutes;

const INSTRUCTIONS = `Readback keeps what agents have concluded, and checks what they say they did against the evidence.
Search it before you start on a scope, and record one-sentence conclusions, failures included, as you reach them.`;

/** The headers that the transport reads. */
const PROTOCOL_HEADERS = ['accept', 'content-type', 'mcp-protocol-version'];

/** A stateless server lives for one request, so whatever is costly to make is made once and shared. */
@Controller()
export class McpController {
  private readonly jsonSchemaValidator = new AjvJsonSchemaValidator();
  private readonly allows: (origin: string | undefined) => boolean;

  constructor(
    private readonly tools: McpTools,
    private readonly api: Api,
    { env }: Settings,
  ) {
    this.allows = originCheck(env.READBACK_MCP_ORIGINS);
  }

  @Route(intakeRoutes.mcp)
  async exchange(@Called() call: Call<Routes['mcp']>) {
    this.checkOrigin(call);
    const { request, reply, caller } = call;
    const bytes = await readBytes(call);
    let parsedBody: Json;
    try {
      // The transport's own parser would round long integers and replace invalid UTF-8.
      parsedBody = decodeJson(decodeText(bytes));
    } catch (error) {
      reply.code(400);
      return { jsonrpc: '2.0', id: null, error: { code: ErrorCode.ParseError, message: messageOf(error) } };
    }

    const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
    await this.serverFor({ caller, departure: () => departure(call) }).connect(transport);
    const headers = PROTOCOL_HEADERS.filter((name) => name in request.headers).map((name): [string, string] => [
      name,
      String(request.headers[name]),
    ]);
    const asked = new Request('http://localhost/mcp', { method: 'POST', headers });
    const response = await transport.handleRequest(asked, { parsedBody });
    reply.code(response.status).headers(Object.fromEntries(response.headers));
    return response.body ? response.text() : undefined;
  }

  @Route(intakeRoutes.mcpStream)
  stream(@Called() call: Call<Routes['mcpStream']>) {
    return this.postOnly(call);
  }

  @Route(intakeRoutes.mcpEnd)
  end(@Called() call: Call<Routes['mcpEnd']>) {
    return this.postOnly(call);
  }

  private postOnly(call: Pick<Call, 'request' | 'reply'>): string {
    this.checkOrigin(call);
    call.reply.header('allow', 'POST');
    return 'This MCP server is stateless, and takes only POST.\n';
  }

  private checkOrigin({ request }: Pick<Call, 'request'>): void {
    if (this.allows(request.headers.origin)) return;
    throw new ReadbackError('forbidden', 'this Origin may not use MCP: list it in READBACK_MCP_ORIGINS');
  }

  private serverFor(call: ToolCall): Server {
    const server = new Server(
      { name: 'readback', version: this.api.version },
      { capabilities: { tools: {} }, instructions: INSTRUCTIONS, jsonSchemaValidator: this.jsonSchemaValidator },
    );
    // A cancelled request gets no response, and the transport would wait for ever for that of a batch's member.
    server.setNotificationHandler(CancelledNotificationSchema, () => {});
    server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: this.tools.list(call.caller.role) }));
    server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
      const result = await this.tools.call(params.name, params.arguments ?? {}, call);
      if (!result) throw new McpError(ErrorCode.InvalidParams, `Unknown tool: ${params.name}`);
      return result;
    });
    return server;
  }
}
