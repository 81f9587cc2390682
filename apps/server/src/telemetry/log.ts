import type { LoggerService } from '@nestjs/common';
import { messageOf } from '@readback/contracts';
import { destination, pino, stdTimeFunctions } from 'pino';

/** JSON lines on standard error. */
export const log = pino(
  {
    level: process.env.READBACK_LOG_LEVEL ?? 'info',
    timestamp: stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
  },
  destination({ dest: 2, sync: true }),
);

/** Logs an error's stack and cause alone: its other properties may hold a statement's values or a request's headers. */
export function logFailure(what: string, error: unknown): void {
  const { stack, cause } = error instanceof Error ? error : new Error(String(error));
  log.error({ error: stack, cause: cause === undefined ? undefined : messageOf(cause) }, what);
}

export const nestLogger: LoggerService = {
  log: (message) => log.debug(messageOf(message)),
  warn: (message) => log.warn(messageOf(message)),
  error: (message) => log.error(messageOf(message)),
};
