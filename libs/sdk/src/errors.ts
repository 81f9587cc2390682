import type { ErrorCode, Fault, Problem } from '@readback/contracts';

/** The server's codes, `unreachable` when no answer came, and `bad_answer` when what answered was not Readback. */
export type RequestErrorCode = ErrorCode | 'unreachable' | 'bad_answer';

interface Details extends ErrorOptions {
  retryable?: boolean;
  status?: number;
  faults?: Fault[];
  retryAfterMs?: number;
}

/** A request that failed as a whole, or an item that was rejected. */
export class RequestError extends Error {
  override readonly name = 'RequestError';
  /** Whether the same request may succeed later. */
  readonly retryable: boolean;
  /** The HTTP status, if the request itself was refused. */
  readonly status?: number;
  /** Each wrong field, with its path. */
  readonly faults: Fault[];
  readonly retryAfterMs?: number;

  constructor(
    readonly code: RequestErrorCode,
    message: string,
    details: Details = {},
  ) {
    super(message, details);
    this.retryable = details.retryable ?? false;
    this.status = details.status;
    this.faults = details.faults ?? [];
    this.retryAfterMs = details.retryAfterMs;
  }
}

const GATEWAY_MAY_RECOVER = [408, 429, 502, 503, 504];

/** Reads a failed answer: Readback's own problem, or whatever a gateway in front of it said. */
export async function refusalOf(response: Response, origin: string): Promise<RequestError> {
  const { status } = response;
  const retryAfterMs = Number(response.headers.get('retry-after')) * 1000 || undefined;
  const problem = (await response.json().catch(() => null)) as Partial<Problem> | null;
  if (typeof problem?.code === 'string' && typeof problem.detail === 'string') {
    const { code, detail, retryable, errors } = problem;
    return new RequestError(code as ErrorCode, detail, { status, retryable, retryAfterMs, faults: errors });
  }
  const retryable = GATEWAY_MAY_RECOVER.includes(status);
  const message = `${origin} answered HTTP ${status}, and not as Readback does`;
  return new RequestError('bad_answer', message, { status, retryable, retryAfterMs });
}
