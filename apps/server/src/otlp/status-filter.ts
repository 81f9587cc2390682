import { type ArgumentsHost, Catch, type ExceptionFilter } from '@nestjs/common';
import { ERRORS } from '@readback/contracts';
import type { FastifyReply } from 'fastify';
import { asReadbackError, sendProblem } from '../http/problems';
import { encodingOf } from './encodings';

/** Answers a failure as OTLP asks. */
@Catch()
export class StatusFilter implements ExceptionFilter {
  catch(error: unknown, host: ArgumentsHost): void {
    const reply = host.switchToHttp().getResponse<FastifyReply>();
    const encoding = encodingOf(reply.request);
    if (!encoding) return sendProblem(reply, error);
    const { code, message, retryable } = asReadbackError(error);
    // An exporter drops its spans after a 500, and keeps them after a 503.
    const { status } = ERRORS[code === 'internal' ? 'unavailable' : code];
    reply.request.raw.resume();
    if (retryable) reply.header('retry-after', 1);
    if (code === 'unauthorized') reply.header('www-authenticate', 'Bearer');
    void reply.code(status).type(encoding.mediaType).send(encoding.failure(message));
  }
}
