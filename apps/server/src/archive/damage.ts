import { type AuditPart, ReadbackError } from '@readback/contracts';

/** Something stored is not as it was written. */
export class Damage extends ReadbackError {
  constructor(
    readonly part: AuditPart,
    message: string,
    /** The first entry that it concerns. */
    readonly seq?: number,
  ) {
    super('damaged', message);
  }
}
