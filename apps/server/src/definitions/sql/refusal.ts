import { type ErrorCode, ReadbackError } from '@readback/contracts';

/** A query that was not run, or not to its end, and the rule that stopped it. */
export class Refusal extends ReadbackError {
  constructor(
    code: ErrorCode,
    readonly rule: string,
    readonly text: string,
  ) {
    super(code, `${text} (rule ${rule})`);
  }
}
