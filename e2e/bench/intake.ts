import { OTLPTraceExporter as JsonExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { OTLPTraceExporter as ProtobufExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { BasicTracerProvider, BatchSpanProcessor } from '@opentelemetry/sdk-trace-base';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { Pool } from 'undici';
import { startServer } from '../src/testing/server';
import { sign } from '../src/testing/signatures';
import { checkConversations, type Conversation, conversations, SAYING } from './conversations';
import { generate } from './events';
import { checkGraded, lastSeq } from './load';
import { perSecond, type Row, type Scenario, timed } from './scenario';

interface Post {
  headers: Record<string, string>;
  body: Buffer | string;
}

/** Seconds to send the requests from some clients at once. */
async function postAll(url: string, path: string, posts: Post[], clients: number): Promise<number> {
  const pool = new Pool(url, { connections: clients });
  const queue = posts.values();
  const client = async () => {
    for (const post of queue) {
      const { statusCode, body } = await pool.request({ method: 'POST', path, ...post });
      const text = await body.text();
      if (statusCode !== 200) throw new Error(`${path} answered ${statusCode}: ${text}`);
    }
  };
  return timed(() => Promise.all(Array.from({ length: clients }, client))).finally(() => pool.close());
}

/** The requests that a real exporter makes of the conversations, so that its own cost stays out of the timing. */
async function exported(Exporter: typeof JsonExporter | typeof ProtobufExporter, talks: Conversation[]) {
  const posts: Post[] = [];
  const sink = createServer((request, response) => {
    const headers = { 'content-type': request.headers['content-type']! };
    void buffer(request).then((body) => posts.push({ headers, body }) && response.end());
  });
  await once(sink.listen(0, '127.0.0.1'), 'listening');
  const exporter = new Exporter({
    url: `http://127.0.0.1:${(sink.address() as AddressInfo).port}`,
    timeoutMillis: 60_000,
  });
  const provider = new BasicTracerProvider({ spanProcessors: [new BatchSpanProcessor(exporter)] });
  const tracer = provider.getTracer('bench');
  for (const [n, { id, input, output, said }] of talks.entries()) {
    const add = (name: string, attributes: object) =>
      tracer
        .startSpan(name, { attributes: { 'gen_ai.conversation.id': id, 'gen_ai.operation.name': name, ...attributes } })
        .end();
    add('execute_tool', {
      'gen_ai.tool.name': 'block_card',
      'gen_ai.tool.call.arguments': input,
      'gen_ai.tool.call.result': output,
    });
    add('chat', {
      'gen_ai.output.messages': JSON.stringify([{ role: 'assistant', parts: [{ type: 'text', content: said }] }]),
    });
    if (n % 250 === 249) await provider.forceFlush();
  }
  await provider.shutdown();
  sink.close().closeAllConnections();
  return posts;
}

/** A tool span and a model's span for each conversation: three events, and a claim derived from them. */
export const otlp: Scenario = async (bench) => {
  const rows: Row[] = [];
  for (const [encoding, Exporter] of Object.entries({ protobuf: ProtobufExporter, JSON: JsonExporter })) {
    const admin = await bench.workspace();
    await admin.apply(SAYING);
    const count = Math.ceil(bench.events / 3);
    const posts = await exported(Exporter, conversations(count));
    for (const { headers } of posts) headers.authorization = `Bearer ${admin.key}`;
    const before = await lastSeq(admin);
    const rate = (3 * count) / (await postAll(admin.url, '/v1/traces', posts, 4));
    await checkConversations(admin, before, count, 3);
    rows.push({
      work: `OTLP, ${encoding}`,
      measured: perSecond(rate),
      ratio: rate / bench.httpRate,
      of: 'HTTP',
      target: { atLeast: 0.6 },
    });
  }
  return rows;
};

const CLIENTS = 64;
const singles = (events: number) => 4 * Math.ceil(events / 20);

/** One event a call. */
export const mcp: Scenario = async (bench) => {
  const admin = await bench.workspace();
  const headers = {
    authorization: `Bearer ${admin.key}`,
    accept: 'application/json, text/event-stream',
    'content-type': 'application/json',
  };
  const posts = generate(singles(bench.events)).map((item, id) => ({
    headers,
    body: `{"jsonrpc":"2.0","id":${id},"method":"tools/call","params":{"name":"evidence_ingest","arguments":{"items":[${item}]}}}`,
  }));
  const before = await lastSeq(admin);
  const rate = posts.length / (await postAll(admin.url, '/mcp', posts, CLIENTS));
  await checkGraded(admin, before, posts.length);
  const ratio = rate / bench.singleRate;
  return [{ work: 'MCP', measured: perSecond(rate, 'calls'), ratio, of: 'one-event HTTP', target: { atLeast: 0.5 } }];
};

/** Standard Webhooks deliveries, to a server of their own that has the provider. */
export const webhooks: Scenario = async (bench) => {
  const secret = `whsec_${btoa('a secret for the benchmark')}`;
  const mailer = {
    scheme: 'standard-webhooks',
    secret,
    provider_id: 'body.data.idempotency_key',
    ok: "body.type == 'sent'",
  };
  const server = await startServer({ config: { providers: { mailer } } });
  try {
    const deliver = async (count: number) => {
      const posts = generate(count).map((data) => {
        const body = `{"type":"sent","data":${data}}`;
        return { body, headers: sign.standard(secret, body) };
      });
      const before = await lastSeq(server.admin);
      const seconds = await postAll(server.url, '/v1/webhooks/mailer', posts, CLIENTS);
      const added = (await lastSeq(server.admin)) - before;
      if (added !== count) throw new Error(`${count} webhooks were delivered, but the ledger has ${added}`);
      return count / seconds;
    };
    // Warms the compiler up.
    await deliver(singles(bench.events / 4));
    const rate = await deliver(singles(bench.events));
    return [
      { work: 'Webhooks', measured: perSecond(rate, 'acks'), ratio: rate / bench.singleRate, of: 'one-event HTTP' },
    ];
  } finally {
    await server.stop();
  }
};
