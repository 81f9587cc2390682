import { type Json, type LedgerEvent, LIMITS } from '@readback/contracts';
import type { Subject } from '../grading/subject';
import { isObserved, type Recorded, type Stored } from '../ledger/recorded';

// What V8 takes for each, in bytes. They decide when a run is full, so a change to one is a change to the fold.
const RUN_BYTES = 2_000;
const ENTRY_BYTES = 450;
const CLAIM_BYTES = 1_100;
/** For each check, citation, acknowledgement and `once` of a claim. */
const RULE_BYTES = 1_400;

/** The part of a run that only observed events may fill, so that an agent cannot end the grading of its own claims. */
const RESERVED_BYTES = LIMITS.runBytes / 8;

function sizeOf(value: Json): number {
  if (typeof value === 'string') return 16 + 2 * value.length;
  if (typeof value !== 'object' || value === null) return 8;
  let size = 64;
  if (Array.isArray(value)) for (const item of value) size += sizeOf(item);
  else for (const key in value) if (value[key] !== undefined) size += key.length + sizeOf(value[key]);
  return size;
}

const eventBytes = (event: LedgerEvent) => ENTRY_BYTES + sizeOf(event);

/** An estimate of the memory that one run takes. */
export class Footprint {
  bytes = RUN_BYTES;
  /** The part that follows from the run's entries alone, and so is the same whenever they are read. */
  private counted = 0;
  private idle = 0;
  private idleReported = 0;
  private lost?: Set<string>;

  hasRoomFor(entry: Pick<Recorded, 'role'>): boolean {
    return this.counted < LIMITS.runBytes - (isObserved(entry) ? 0 : RESERVED_BYTES);
  }

  addEvent(event: LedgerEvent, more = 0): void {
    const size = eventBytes(event) + more;
    this.counted += size;
    this.bytes += size;
  }

  addClaim({ event, control }: Subject): void {
    const { checks = [], action, acknowledgement } = control ?? {};
    const rules = checks.length + (event.cites?.length ?? 0) + (action?.once ? 1 : 0) + (acknowledgement ? 1 : 0);
    this.addEvent(event, CLAIM_BYTES + rules * RULE_BYTES);
  }

  /** For what depends on other runs or on later controls. */
  addUncounted(event: LedgerEvent): void {
    this.bytes += eventBytes(event);
  }

  /** Notes a call's text that no control read when it was recorded. False once there is too much of it to keep. */
  addIdle(entry: Stored, action: string): boolean {
    // An agent's account raises nothing, so it must not use up the room of what does.
    if (!isObserved(entry)) return (this.idleReported += entry.text.length) <= LIMITS.idleRunBytes / 8;
    this.idle += entry.text.length;
    if (this.idle > LIMITS.idleRunBytes) (this.lost ??= new Set()).add(action);
    return this.idle <= LIMITS.idleRunBytes;
  }

  /** Whether a call of one of these actions was too much for `addIdle`. */
  lacks(actions: string[] = []): boolean {
    return this.lost !== undefined && actions.some((action) => this.lost!.has(action));
  }

  release(): void {
    this.bytes = RUN_BYTES;
  }
}
