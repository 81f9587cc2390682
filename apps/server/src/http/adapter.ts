import { FastifyAdapter } from '@nestjs/platform-fastify';
import { LIMITS } from '@readback/contracts';
import type { FastifyReply } from 'fastify';
import { log } from '../operations/log';
import type { Metrics } from '../operations/metrics';
import { sendProblem } from './problems';

export function createAdapter(metrics: Metrics): FastifyAdapter {
  const adapter = new FastifyAdapter({
    // A name in a path may have every byte percent-encoded.
    routerOptions: { maxParamLength: 3 * LIMITS.nameBytes },
    frameworkErrors: (error: Error, _: unknown, reply: FastifyReply) => sendProblem(reply, error),
  });
  const fastify = adapter.getInstance();
  // Handlers read their own bodies, once the key has been checked.
  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser('*', (_request, _payload, done) => done(null));
  fastify.addHook('onRequest', (_, reply, done) => {
    reply.header('x-content-type-options', 'nosniff');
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
