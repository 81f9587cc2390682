import type { ItemType } from '@readback/contracts';
import { RequestError } from './errors';
import type { ItemInput } from './item-input';
import { type BeginCall, observed, type ObserveOptions } from './observe';
import type { ClaimInput, PendingClaim } from './pending-claim';
import type { Recorded, Recorder } from './recorder';

export type RunDefaults = Pick<ClaimInput, 'agent' | 'scope_key' | 'source_type' | 'metadata'>;
type Fields<T extends ItemType> = Omit<ItemInput<T>, 'type' | 'run'>;

/** Records one conversation or job. Each method works as `Readback.record` does, and need not be awaited. */
export class Run {
  /** The latest turn recorded through this object. Selections, calls and claims belong to it unless they say otherwise. */
  #turn?: number;
  /** Calls that are still running, or whose records are still on their way. */
  readonly #calls = new Set<Promise<void>>();
  #lostCall?: RequestError;

  constructor(
    readonly id: string,
    private readonly defaults: RunDefaults,
    private readonly recorder: Recorder,
    private readonly recordClaim: (claim: ClaimInput) => PendingClaim,
  ) {}

  turn(turn: Fields<'turn'>): Promise<Recorded> {
    this.#turn = turn.turn;
    return this.#record('turn', () => turn);
  }

  /** What the user chose, such as `{ name: 'selected_card', entity: 'card_442' }`. */
  selection(selection: Fields<'selection'>): Promise<Recorded> {
    return this.#record('selection', () => ({ turn: this.#turn, ...selection }));
  }

  /**
   * Wraps a tool, so that each call records an action and then its result or exception. The tool does not wait for
   * Readback, and no failure of Readback changes what it returns or throws.
   */
  observe<A extends unknown[], R>(
    name: string,
    tool: (...args: A) => R,
    options: ObserveOptions<A, Awaited<R>> = {},
  ): (...args: A) => R {
    return observed(name, tool, options, this.#beginCall);
  }

  claim(claim: Fields<'claim'>): PendingClaim {
    return this.recordClaim({ ...this.defaults, turn: this.#turn, ...claim, run: this.id });
  }

  decision(decision: Fields<'decision'>): Promise<Recorded> {
    return this.#record('decision', () => decision);
  }

  /**
   * Says that all of the run's calls are published, once those under way have ended. If the record of one was lost,
   * it fails and the run stays open: ending it would have a true claim contradicted for want of that call.
   */
  end(): Promise<Recorded> {
    if (this.#calls.size > 0) return this.recorder.expect(Promise.all(this.#calls).then(() => this.end()));
    return this.#record('run_end', () => {
      const cause = this.#lostCall;
      if (!cause) return {};
      const message = `run ${this.id} was left open, since a call was not recorded: ${cause.message}`;
      throw new RequestError(cause.code, message, { cause });
    });
  }

  #record<T extends ItemType>(type: T, make: () => Fields<T>): Promise<Recorded> {
    return this.recorder.record(() => ({ ...this.defaults, ...make(), type, run: this.id }) as ItemInput);
  }

  readonly #beginCall: BeginCall = (action) => {
    const call_id = crypto.randomUUID();
    let recordResult!: (recorded: Promise<Recorded>) => void;
    const records = [
      this.#record('action', () => ({ ...action(), call_id, turn: this.#turn })),
      new Promise<Recorded>((resolve) => (recordResult = resolve)),
    ];
    const call = Promise.allSettled(records).then((outcomes) => {
      this.#lostCall ??= outcomes.find((outcome) => outcome.status === 'rejected')?.reason as RequestError | undefined;
      this.#calls.delete(call);
    });
    this.#calls.add(call);
    return (result) => recordResult(this.#record('result', () => ({ ...result(), call_id })));
  };
}
