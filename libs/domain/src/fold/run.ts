import { type EventOf, type EventType, LIMITS } from '@readback/contracts';
import type { Catalog } from '../controls/catalog';
import { claimsDone, claimsSaid, type Derived, inPlaceOfRest } from '../grading/derive';
import { type Selection, Selections } from '../grading/selections';
import { obtain, Signals, type Watcher } from '../grading/signal';
import { posOf, type Subject } from '../grading/subject';
import { Trace } from '../grading/trace';
import { is, isObserved, type Recorded, type Stored } from '../ledger/recorded';
import { Footprint } from './footprint';
import { Shares } from './shares';
import { type Surroundings, Tracked } from './tracked';

/** The types of event that a run's state is made from. */
export const RUN_TYPES: ReadonlySet<EventType> = new Set([
  'claim',
  'turn',
  'selection',
  'action',
  'result',
  'approval',
  'run_end',
  'verification',
  'verification_request',
] as const);

const TOO_LARGE = `the run has outgrown the ${LIMITS.runBytes / 2 ** 20} MiB that grading keeps of one`;
const CUT_OFF = `${TOO_LARGE}, so its later events do not count`;
const UNGRADED = `${TOO_LARGE}, so its later claims are not graded: start a new run`;
const UNREAD = `the run had over ${LIMITS.idleRunBytes / 2 ** 20} MiB of calls before a control named this action: start a new run`;

const NO_CLAIMS: Subject[] = [];

/** An entry as it is kept in memory: without its text, and with `event` for its event. */
export const kept = <T extends EventType>(
  { seq, id, recordedAt, publisher, role }: Recorded,
  event: EventOf<T>,
): Recorded<T> => ({
  seq,
  id,
  recordedAt,
  publisher,
  role,
  event,
});

/** What a run keeps, and gives up as one. */
class Holdings {
  readonly observed = new Trace();
  readonly claims = new Map<string, Tracked>();
  readonly signals = new Signals<string>();
  readonly shares = new Shares();
  readonly selected: Selection[] = [];
  reported?: Trace;
  end?: Recorded<'run_end'>;
  selectionsByName?: Map<string | undefined, Selections>;
  referred?: Map<string, Recorded[]>;
}

/**
 * What grading needs of one run. It is a function of the run's entries, so it can be dropped and read again.
 * An observed event that finds it full is the end: its claims get their last grades, and it keeps nothing more.
 */
export class Run implements Surroundings {
  /** The claims that must be graded again. */
  readonly dirty = new Set<Tracked>();
  /** Refs that a claim looked up and that `learn` has not been told. */
  unknown?: Set<string>;
  cutOff?: string;
  /** The claim that was graded last waits for nothing. */
  rests = false;
  /** No entry of it came before the batch at hand. */
  isNew = true;
  private held = new Holdings();
  private readonly footprint = new Footprint();

  constructor(
    readonly key: string,
    private readonly catalog: Catalog,
  ) {}

  get bytes(): number {
    return this.footprint.bytes;
  }

  get observed(): Trace {
    return this.held.observed;
  }

  /** The claims whose grades later events can change. */
  get claims(): ReadonlyMap<string, Tracked> {
    return this.held.claims;
  }

  /** Takes the run's next entry, and gives the claims that it makes. */
  add(entry: Stored): Subject[] {
    const { event, seq, id, recordedAt, publisher, role } = entry;
    if (event.type === 'claim') {
      const control = event.control === undefined ? undefined : this.catalog.inForce(event.control, seq);
      return [this.track({ id, pos: posOf(seq), seq, recordedAt, publisher, role, event, control })];
    }
    if (!this.footprint.hasRoomFor(entry) && event.type !== 'verification_request') return this.addPastLimit(entry);
    switch (event.type) {
      case 'turn': {
        if (!isObserved(entry)) break;
        const { type, run, turn, event_ts } = event;
        this.observed.addTurn(this.keep<'turn'>(entry, { type, run, turn, event_ts, role: event.role, text: '' }));
        const claims = this.derive(entry, claimsSaid(entry as Recorded<'turn'>, this.catalog));
        // A part of a string holds on to all of it.
        if (claims.length > 0) this.footprint.addEvent(event);
        return claims;
      }
      case 'action':
        return this.addAction(entry, event);
      case 'result':
        return this.addResult(entry, event);
      case 'selection':
        if (isObserved(entry)) this.addSelection(this.keep<'selection'>(entry, event));
        break;
      case 'approval':
        this.observed.addApproval(this.keep<'approval'>(entry, event));
        break;
      case 'run_end':
        this.held.end ??= kept<'run_end'>(entry, event);
        this.held.signals.fire('end');
        break;
      case 'verification':
        // From the text, so that the state's members have one order whether the run is new or read again.
        this.claims.get(event.claim)?.addRead(this.keep<'verification'>(entry, JSON.parse(entry.text) as typeof event));
        break;
      case 'verification_request': {
        const claim = this.claims.get(event.claim);
        if (claim) claim.requestedAt = recordedAt;
        claim?.touch();
        break;
      }
      default:
    }
    return NO_CLAIMS;
  }

  /** Call it when no claim is left to grade. */
  releaseIfFull(): void {
    if (!this.cutOff) return;
    this.held = new Holdings();
    this.footprint.release();
  }

  reportedFor(watcher: Watcher): Trace | undefined {
    if (!this.held.reported) this.held.signals.watch('reported', watcher);
    return this.held.reported;
  }

  endFor(watcher: Watcher): Recorded<'run_end'> | undefined {
    if (!this.held.end) this.held.signals.watch('end', watcher);
    return this.held.end;
  }

  selections(name: string | undefined): Selections {
    return obtain((this.held.selectionsByName ??= new Map<string | undefined, Selections>()), name, () => {
      const selections = new Selections();
      for (const selection of this.held.selected)
        if ((name ?? selection.event.name) === selection.event.name) selections.add(selection);
      return selections;
    });
  }

  referring(ref: string, watcher: Watcher): Recorded[] {
    const entries = this.held.referred?.get(ref);
    if (!entries) (this.unknown ??= new Set()).add(ref);
    this.held.signals.watch(ref, watcher);
    return entries ?? [];
  }

  /** Tells the run all the entries that answer to a ref so far. */
  learn(ref: string, entries: Recorded[]): void {
    (this.held.referred ??= new Map()).set(ref, entries);
    for (const { event } of entries) this.footprint.addUncounted(event);
  }

  /** Tells the run of a new entry that answers to a ref, if it has looked that ref up. */
  hear(ref: string, entry: Recorded): void {
    this.held.referred?.get(ref)?.push(entry);
    this.footprint.addUncounted(entry.event);
    this.held.signals.fire(ref);
  }

  private addAction(entry: Stored, event: EventOf<'action'>): Subject[] {
    const isRead = (seq?: number) => this.catalog.namesAction(event.name, seq);
    const action = this.keepCall<'action'>(entry, event.name, isRead, event, { arguments: undefined });
    const trace = this.traceOf(entry);
    trace.addAction(action);
    if (!isObserved(entry) || !this.catalog.derivesFromCalls()) return NO_CLAIMS;
    return this.derive(entry, claimsDone(action, trace.call(event.call_id)!.results, entry.seq, this.catalog));
  }

  private addResult(entry: Stored, event: EventOf<'result'>): Subject[] {
    const trace = this.traceOf(entry);
    const actions = trace.call(event.call_id)?.actions ?? [];
    const name = actions[0]?.event.name;
    const derives = (seq?: number) => isObserved(entry) && this.catalog.derivesFromCalls(seq);
    const isRead = (seq?: number) => name === undefined || derives(seq) || this.catalog.namesAction(name, seq);
    const result = this.keepCall<'result'>(entry, name!, isRead, event, { output: undefined });
    trace.addResult(result);
    if (!derives()) return NO_CLAIMS;
    return this.derive(
      entry,
      actions.flatMap((action) => [...claimsDone(action, [result], entry.seq, this.catalog)]),
    );
  }

  private addSelection(selection: Selection): void {
    this.held.selected.push(selection);
    for (const name of [selection.event.name, undefined]) this.held.selectionsByName?.get(name)?.add(selection);
  }

  /** Keeps nothing of an entry, but still gives the claims that it makes. */
  private addPastLimit(entry: Stored): Subject[] {
    if (!isObserved(entry)) return NO_CLAIMS;
    if (!this.cutOff) for (const claim of this.claims.values()) claim.touch();
    this.cutOff = CUT_OFF;
    if (is(entry, 'turn')) return this.derive(entry, claimsSaid(entry, this.catalog));
    return is(entry, 'action') ? this.derive(entry, claimsDone(entry, undefined, entry.seq, this.catalog)) : NO_CLAIMS;
  }

  private keep<T extends EventType>(entry: Recorded, event: EventOf<T>): Recorded<T> {
    this.footprint.addEvent(event);
    return kept(entry, event);
  }

  // No control can read a call whose action none names, so its arguments and output are not kept. When a definition
  // changes that, the fold reads the run again.
  private keepCall<T extends 'action' | 'result'>(
    entry: Stored,
    name: string,
    isRead: (seq?: number) => boolean,
    event: EventOf<T>,
    without: Partial<EventOf<T>>,
  ): Recorded<T> {
    if (isRead(entry.seq)) return this.keep(entry, event);
    const bare = this.keep<T>(entry, { ...event, ...without, metadata: undefined });
    if (!this.footprint.addIdle(entry, name) || !isRead()) return bare;
    this.footprint.addUncounted(event);
    return kept(entry, event);
  }

  private traceOf(entry: Recorded): Trace {
    if (isObserved(entry)) return this.observed;
    this.held.signals.fire('reported');
    return (this.held.reported ??= new Trace());
  }

  private derive({ seq, recordedAt }: Recorded, claims: Iterable<Derived>): Subject[] {
    const fresh = new Map<string, Derived>();
    for (const claim of claims) {
      if (this.claims.has(claim.id) || fresh.has(claim.id)) continue;
      if (fresh.set(claim.id, claim).size > LIMITS.claimsPerEvent) break;
    }
    const all = [...fresh.values()];
    if (all.length > LIMITS.claimsPerEvent) all.splice(-2, 2, inPlaceOfRest(all.at(-2)!));
    return all.map((claim, at) => this.track({ ...claim, seq, recordedAt, pos: posOf(seq, at) }));
  }

  private track(subject: Subject): Subject {
    if (subject.ungraded ?? !(subject.control ?? subject.event.cites)) return subject;
    if (!this.footprint.hasRoomFor(subject)) return { ...subject, ungraded: UNGRADED };
    if (this.footprint.lacks(subject.control?.action?.names)) return { ...subject, ungraded: UNREAD };
    const claim = new Tracked(subject, this);
    this.held.claims.set(subject.id, claim);
    this.held.shares.admit(claim);
    this.footprint.addClaim(subject);
    claim.touch();
    return subject;
  }
}
