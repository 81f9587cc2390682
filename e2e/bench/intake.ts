import { OTLPTraceExporter as JsonExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { OTLPTraceExporter as ProtobufExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { BasicTracerProvider, BatchSpanProcessor } from '@opentelemetry/sdk-trace-base';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { startServer } from '../src/testing/server';
import { sign } from '../src/testing/signatures';
import { type Conversation, conversations, SAYING } from './conversations';
import { generate, singles } from './events';
import { checkGraded, lastSeq } from './load';
import { perSecond, type Row, type Scenario } from './scenario';
import { post, sendAll } from './wire';

/** The requests that a real exporter makes of the conversations, so that its own cost stays out of the timing. */
export async function exported(Exporter: typeof JsonExporter | typeof ProtobufExporter, talks: Conversation[]) {
  const posts: { headers: Record<string, string>; body: Buffer }[] = [];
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
    const posts = (await exported(Exporter, conversations(count))).map(({ headers, body }) =>
      post('/v1/traces', { ...headers, authorization: `Bearer ${admin.key}` }, body),
    );
    const before = await lastSeq(admin);
    const rate = (3 * count) / (await sendAll(admin.url, posts, 4));
    await checkGraded(admin, before, 3 * count, count);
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

/** One event a call. */
export const mcp: Scenario = async (bench) => {
  const admin = await bench.workspace();
  const headers = {
    authorization: `Bearer ${admin.key}`,
    accept: 'application/json, text/event-stream',
    'content-type': 'application/json',
  };
  const posts = generate(singles(bench.events)).map((item, id) =>
    post(
      '/mcp',
      headers,
      `{"jsonrpc":"2.0","id":${id},"method":"tools/call","params":{"name":"evidence_ingest","arguments":{"items":[${item}]}}}`,
    ),
  );
  const before = await lastSeq(admin);
  const rate = posts.length / (await sendAll(admin.url, posts, CLIENTS));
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
        return post('/v1/webhooks/mailer', sign.standard(secret, body), body);
      });
      const before = await lastSeq(server.admin);
      const seconds = await sendAll(server.url, posts, CLIENTS);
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
