import {
  CancelledNotificationSchema,
  ErrorCode,
  InitializeResultSchema,
  isJSONRPCRequest,
  type JSONRPCMessage,
  JSONRPCMessageSchema,
  type JSONRPCRequest,
  type RequestId,
} from '@modelcontextprotocol/sdk/types.js';
import { type intakeRoutes, LIMITS, messageOf } from '@readback/contracts';
import type { Readback } from '@readback/sdk';

const MAX_CALLS = 256;
const UTF8 = new TextDecoder('utf-8', { fatal: true });

const failure = (id: RequestId | null, code: ErrorCode, message: string) =>
  JSON.stringify({ jsonrpc: '2.0', id, error: { code, message } });

/**
 * Carries MCP requests to the server's `/mcp` and their answers back, as text: so it offers whatever tools the server
 * has, and no number or character changes on the way.
 */
export class Relay {
  private readonly calls = new Set<Promise<unknown>>();
  private readonly cancellers = new Map<RequestId | undefined, AbortController>();
  private readonly headers: Record<string, string> = {
    accept: 'application/json, text/event-stream',
    'content-type': 'application/json',
  };

  constructor(
    private readonly server: Readback,
    private readonly send: (text: string) => Promise<unknown>,
  ) {}

  /** Takes one message. Resolves when there is room for the next, which need not wait for this one's answer. */
  async take(bytes: Uint8Array): Promise<unknown> {
    let text: string, value: unknown;
    try {
      value = JSON.parse((text = UTF8.decode(bytes)));
    } catch (error) {
      return this.send(failure(null, ErrorCode.ParseError, messageOf(error)));
    }
    const message: JSONRPCMessage | undefined = JSONRPCMessageSchema.safeParse(value).data;
    if (!message) return this.send(failure(null, ErrorCode.InvalidRequest, 'a line must hold one JSON-RPC message'));
    // A stateless server has no use for notifications: hanging up is what cancels a call.
    if (!isJSONRPCRequest(message))
      return this.cancellers.get(CancelledNotificationSchema.safeParse(message).data?.params.requestId)?.abort();

    const call: Promise<unknown> = this.answer(message, text).finally(() => this.calls.delete(call));
    this.calls.add(call);
    return this.calls.size < MAX_CALLS ? undefined : Promise.race(this.calls);
  }

  cancelAll(): void {
    for (const canceller of this.cancellers.values()) canceller.abort();
  }

  /** Resolves once every call has been answered. */
  async idle(): Promise<void> {
    await Promise.all(this.calls);
  }

  private async answer({ id, method }: JSONRPCRequest, raw: string): Promise<void> {
    const canceller = new AbortController();
    const { signal } = canceller;
    this.cancellers.set(id, canceller);
    const options = { raw, headers: this.headers, signal, repeatable: true, heldMs: LIMITS.waitMs };
    const text = await this.server
      .open<typeof intakeRoutes.mcp>({ method: 'POST', path: '/mcp' }, options)
      .then((response) => response.text())
      .then((answer) => (method === 'initialize' ? this.noteVersion(answer) : answer))
      .catch((error: unknown) => failure(id, ErrorCode.InternalError, messageOf(error)));
    this.cancellers.delete(id);
    if (!signal.aborted) await this.send(text);
  }

  private noteVersion(answer: string): string {
    const { data } = InitializeResultSchema.safeParse((JSON.parse(answer) as { result?: unknown }).result);
    if (data) this.headers['mcp-protocol-version'] = data.protocolVersion;
    return answer;
  }
}
