import { FastifyAdapter } from '@nestjs/platform-fastify';
import { LIMITS, ReadbackError } from '@readback/contracts';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { log } from '../telemetry/log';
import type { Metrics } from '../telemetry/metrics';
import { noteConnection } from './accepting';
import { tickets } from './admission';
import { sendProblem } from './problems';
import { dropIfStalled } from './stalled';

/** Of all kinds, those that have sent nothing yet included. A further one is closed at once. */
export const MAX_CONNECTIONS = 8_192;

/** Frees what a request took. An answer that is still unsent stays counted, until it is read or its reader dropped. */
function settle(request: FastifyRequest, { raw: response }: FastifyReply): void {
  const ticket = tickets.get(request);
  if (response.writableLength > 0 && !response.closed) {
    if (ticket) response.once('close', ticket.charge(response.writableLength));
    dropIfStalled(response);
  }
  ticket?.close();
}

export function createAdapter(metrics: Metrics): FastifyAdapter {
  const adapter = new FastifyAdapter({
    // A name in a path may have every byte percent-encoded.
    routerOptions: { maxParamLength: 3 * LIMITS.nameBytes },
    // Its own refusal is no problem document and has no Retry-After.
    return503OnClosing: false,
    frameworkErrors: (error: Error, _: unknown, reply: FastifyReply) => sendProblem(reply, error),
  });
  const fastify = adapter.getInstance();
  fastify.server.maxConnections = MAX_CONNECTIONS;
  fastify.server.on('connection', noteConnection);
  // Handlers read their own bodies, once the key has been checked.
  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser('*', (_request, _payload, done) => done(null));
  fastify.addHook('onRoute', (route) => {
    const { handler } = route;
    route.handler = async function (request, reply) {
      try {
        return await handler.call(this, request, reply);
      } finally {
        settle(request, reply);
      }
    };
  });
  fastify.addHook('onRequest', (request, reply, done) => {
    reply.header('x-content-type-options', 'nosniff');
    try {
      // Fastify's parser of queries keeps what it cannot decode as it is spelled.
      decodeURIComponent(request.url);
    } catch {
      return sendProblem(
        reply,
        new ReadbackError('invalid_request', 'the URL is not percent-encoded UTF-8: write % as %25'),
      );
    }
    done();
  });
  fastify.addHook('onResponse', ({ method, routeOptions }, { statusCode: status, elapsedTime }, done) => {
    const route = routeOptions.url ?? 'none';
    metrics.requests.observe({ method, route, status }, elapsedTime / 1000);
    log.debug({ method, route, status, ms: elapsedTime }, 'answered');
    done();
  });
  return adapter;
}
