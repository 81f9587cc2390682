import { type EventOf, type EventType, type LedgerEvent, LIMITS } from '@readback/contracts';
import type { Catalog } from '../controls/catalog';
import { claimsDone, claimsSaid, type Derived } from '../grading/derive';
import { type Selection, Selections } from '../grading/selections';
import { obtain, Signals, type Watcher } from '../grading/signal';
import { posOf, type Subject } from '../grading/subject';
import { Trace } from '../grading/trace';
import { isObserved, type Recorded, type Stored } from '../ledger/recorded';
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

// Rough sizes in memory, in bytes, for the cache of runs.
const RUN_BYTES = 2_000;
const ENTRY_BYTES = 700;
const CLAIM_BYTES = 3_000;

const outlineBytes = ({ event }: Recorded) => ENTRY_BYTES + 2 * JSON.stringify(event).length;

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

/** What grading needs of one run. It is a function of the run's entries, so it can be dropped and read again. */
export class Run implements Surroundings {
  readonly observed = new Trace();
  /** The claims that must be graded again. */
  readonly dirty = new Set<Tracked>();
  /** Refs that a claim looked up and that `learn` has not been told. */
  unknown?: Set<string>;
  bytes = RUN_BYTES;
  private reported?: Trace;
  private end?: Recorded<'run_end'>;
  private readonly signals = new Signals<string>();
  private readonly claims = new Map<string, Tracked>();
  private readonly selected: Selection[] = [];
  private selectionsByName?: Map<string | undefined, Selections>;
  private referred?: Map<string, Recorded[]>;

  constructor(
    readonly key: string,
    private readonly catalog: Catalog,
  ) {}

  /** Takes the run's next entry, and gives the claims that it makes. */
  add(entry: Stored): Subject[] {
    const { event, seq, id, recordedAt, publisher, role } = entry;
    this.bytes += ENTRY_BYTES;
    switch (event.type) {
      case 'claim': {
        const control = event.control === undefined ? undefined : this.catalog.inForce(event.control, seq);
        return [
          this.track({
            id,
            pos: posOf(seq),
            seq,
            recordedAt,
            publisher,
            role,
            event: this.whole(entry, event),
            control,
          }),
        ];
      }
      case 'turn': {
        if (!isObserved(entry)) break;
        const { type, run, turn, event_ts } = event;
        this.observed.addTurn(kept<'turn'>(entry, { type, run, turn, event_ts, role: event.role, text: '' }));
        return this.derive(entry, claimsSaid(entry as Recorded<'turn'>, this.catalog));
      }
      case 'action':
        return this.addAction(entry, event);
      case 'result':
        return this.addResult(entry, event);
      case 'selection':
        if (isObserved(entry)) this.addSelection(kept<'selection'>(entry, this.whole(entry, event)));
        break;
      case 'approval':
        this.observed.addApproval(kept<'approval'>(entry, this.whole(entry, event)));
        break;
      case 'run_end':
        this.end ??= kept<'run_end'>(entry, event);
        this.signals.fire('end');
        break;
      case 'verification':
        // From the text, so that the state's members have one order whether the run is new or read again.
        this.claims
          .get(event.claim)
          ?.addRead(kept<'verification'>(entry, this.whole(entry, JSON.parse(entry.text) as typeof event)));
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

  reportedFor(watcher: Watcher): Trace | undefined {
    if (!this.reported) this.signals.watch('reported', watcher);
    return this.reported;
  }

  endFor(watcher: Watcher): Recorded<'run_end'> | undefined {
    if (!this.end) this.signals.watch('end', watcher);
    return this.end;
  }

  selections(name: string | undefined): Selections {
    return obtain((this.selectionsByName ??= new Map<string | undefined, Selections>()), name, () => {
      const selections = new Selections();
      for (const selection of this.selected)
        if ((name ?? selection.event.name) === selection.event.name) selections.add(selection);
      return selections;
    });
  }

  referring(ref: string, watcher: Watcher): Recorded[] {
    const entries = this.referred?.get(ref);
    if (!entries) (this.unknown ??= new Set()).add(ref);
    this.signals.watch(ref, watcher);
    return entries ?? [];
  }

  /** Tells the run all the entries that answer to a ref so far. */
  learn(ref: string, entries: Recorded[]): void {
    (this.referred ??= new Map()).set(ref, entries);
    this.bytes += entries.reduce((sum, entry) => sum + outlineBytes(entry), ENTRY_BYTES);
  }

  /** Tells the run of a new entry that answers to a ref, if it has looked that ref up. */
  hear(ref: string, entry: Recorded): void {
    this.referred?.get(ref)?.push(entry);
    this.bytes += outlineBytes(entry);
    this.signals.fire(ref);
  }

  // No control can read a call whose action none names, so its arguments and output are not kept. When a definition
  // changes that, the fold reads the run again.
  private addAction(entry: Stored, event: EventOf<'action'>): Subject[] {
    const idle = !this.catalog.namesAction(event.name);
    const action = kept<'action'>(
      entry,
      idle ? { ...event, arguments: undefined, metadata: undefined } : this.whole(entry, event),
    );
    const trace = this.traceOf(entry);
    trace.addAction(action);
    if (!isObserved(entry) || !this.catalog.derivesFromCalls()) return NO_CLAIMS;
    return this.derive(entry, claimsDone(action, trace.call(event.call_id)!.results, entry.seq, this.catalog));
  }

  private addResult(entry: Stored, event: EventOf<'result'>): Subject[] {
    const trace = this.traceOf(entry);
    const actions = trace.call(event.call_id)?.actions ?? [];
    const derives = isObserved(entry) && this.catalog.derivesFromCalls();
    const idle = !derives && actions[0] && !this.catalog.namesAction(actions[0].event.name);
    const result = kept<'result'>(
      entry,
      idle ? { ...event, output: undefined, metadata: undefined } : this.whole(entry, event),
    );
    trace.addResult(result);
    return derives
      ? this.derive(
          entry,
          actions.flatMap((action) => [...claimsDone(action, [result], entry.seq, this.catalog)]),
        )
      : NO_CLAIMS;
  }

  private addSelection(selection: Selection): void {
    this.selected.push(selection);
    for (const name of [selection.event.name, undefined]) this.selectionsByName?.get(name)?.add(selection);
  }

  private whole<E extends LedgerEvent>({ text }: Stored, event: E): E {
    this.bytes += 2 * text.length;
    return event;
  }

  private traceOf(entry: Recorded): Trace {
    if (isObserved(entry)) return this.observed;
    this.signals.fire('reported');
    return (this.reported ??= new Trace());
  }

  private derive({ seq, recordedAt }: Recorded, claims: Iterable<Derived>): Subject[] {
    const subjects: Subject[] = [];
    for (const claim of claims) {
      if (this.claims.has(claim.id)) continue;
      if (
        subjects.push(this.track({ ...claim, seq, recordedAt, pos: posOf(seq, subjects.length) })) ===
        LIMITS.claimsPerEvent
      )
        break;
    }
    return subjects;
  }

  private track(subject: Subject): Subject {
    const claim = new Tracked(subject, this);
    if (subject.control ?? subject.event.cites) this.claims.set(subject.id, claim);
    this.bytes += CLAIM_BYTES;
    claim.touch();
    return subject;
  }
}
