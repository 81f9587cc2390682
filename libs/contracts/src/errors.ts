/** Every error code, with its HTTP status and whether the same request may succeed later. */
export const ERRORS = {
  invalid_request: { status: 400, retryable: false },
  invalid_json: { status: 400, retryable: false },
  invalid_event: { status: 400, retryable: false },
  invalid_definition: { status: 400, retryable: false },
  unauthorized: { status: 401, retryable: false },
  forbidden: { status: 403, retryable: false },
  not_found: { status: 404, retryable: false },
  too_slow: { status: 408, retryable: true },
  conflict: { status: 409, retryable: false },
  idempotency_conflict: { status: 409, retryable: false },
  unknown_claim: { status: 409, retryable: false },
  unknown_question: { status: 409, retryable: false },
  unknown_evidence: { status: 409, retryable: false },
  already_answered: { status: 409, retryable: false },
  too_large: { status: 413, retryable: false },
  unsupported_media_type: { status: 415, retryable: false },
  overloaded: { status: 429, retryable: true },
  damaged: { status: 500, retryable: false },
  internal: { status: 500, retryable: true },
  unavailable: { status: 503, retryable: true },
} as const;

export type ErrorCode = keyof typeof ERRORS;

/** One thing wrong with a document, and the way to it from the document's root. */
export interface Fault {
  path: (string | number)[];
  message: string;
}

/** A failure that a caller can act on. The server answers it as an RFC 9457 problem. */
export class ReadbackError extends Error {
  override readonly name = 'ReadbackError';
  readonly retryable: boolean;
  readonly faults?: Fault[];

  constructor(
    readonly code: ErrorCode,
    message: string,
    options: ErrorOptions & { faults?: Fault[] } = {},
  ) {
    super(message, options);
    this.retryable = ERRORS[code].retryable;
    this.faults = options.faults;
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** `controls[0].action.name` */
const pathText = (path: Fault['path']): string =>
  path.map((step, at) => (typeof step === 'number' ? `[${step}]` : at === 0 ? step : `.${step}`)).join('');

export const faultsText = (faults: Fault[]): string =>
  faults.map(({ path, message }) => (path.length > 0 ? `${pathText(path)}: ${message}` : message)).join('; ');
