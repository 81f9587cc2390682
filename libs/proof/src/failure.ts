/** `invalid_key` is the caller's mistake. Every other code says that what was shown proves nothing. */
export type ProofErrorCode = 'invalid_key' | 'malformed' | 'bad_signature' | 'bad_entry' | 'bad_proof' | 'incomplete';

export class ProofError extends Error {
  override readonly name = 'ProofError';

  constructor(
    readonly code: ProofErrorCode,
    message: string,
  ) {
    super(message);
  }
}

/** The members of a JSON object. `what` names the text in the error. */
export function membersOf(text: string, what: string): Record<string, unknown> {
  try {
    const value: unknown = JSON.parse(text);
    if (typeof value === 'object' && value !== null) return value as Record<string, unknown>;
  } catch {
    // Refused below.
  }
  throw new ProofError('malformed', `${what} is not a whole JSON object`);
}
