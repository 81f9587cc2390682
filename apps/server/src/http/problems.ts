import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException } from '@nestjs/common';
import { ERRORS, messageOf, type Problem, ReadbackError } from '@readback/contracts';
import type { FastifyReply } from 'fastify';
import { STATUS_CODES } from 'node:http';
import { log, logFailure } from '../telemetry/log';

const RETRY_AFTER_SECONDS = 1;

/** Any failure as one that may be shown to a caller. What is unexpected is logged, and not shown. */
export function asReadbackError(error: unknown): ReadbackError {
  if (error instanceof ReadbackError) return error;
  const status =
    error instanceof HttpException ? error.getStatus() : ((error as { statusCode?: number }).statusCode ?? 500);
  if (status === 404) return new ReadbackError('not_found', 'there is no such route: see /docs');
  if (status < 500)
    return new ReadbackError(status === 415 ? 'unsupported_media_type' : 'invalid_request', messageOf(error));
  logFailure('a request failed', error);
  return new ReadbackError('internal', 'the server failed; its log has the cause');
}

export function sendProblem(reply: FastifyReply, error: unknown): void {
  const { code, message, retryable, faults } = asReadbackError(error);
  const { status } = ERRORS[code];
  log.debug({ code, status }, 'refused a request');
  if (reply.raw.headersSent) return void reply.raw.destroy();
  // The rest of the body is discarded, so that a client which is still sending gets to read the answer.
  reply.request.raw.resume();
  if (code === 'too_slow') reply.header('connection', 'close');
  if (status === 429 || status === 503) reply.header('retry-after', RETRY_AFTER_SECONDS);
  if (status === 401) reply.header('www-authenticate', 'Bearer');
  const problem: Problem = {
    type: 'about:blank',
    title: STATUS_CODES[status]!,
    status,
    detail: message,
    code,
    retryable,
    errors: faults,
  };
  void reply.code(status).type('application/problem+json').send(problem);
}

/** Answers every failure as an RFC 9457 problem. */
@Catch()
export class ProblemFilter implements ExceptionFilter {
  catch(error: unknown, host: ArgumentsHost): void {
    sendProblem(host.switchToHttp().getResponse(), error);
  }
}
