import type {
  accessRoutes,
  AnswerOf,
  BodyInput,
  definitionRoutes,
  evidenceRoutes,
  PublishAnswer,
  QueryInput,
} from '@readback/contracts';
import { Keys, Workspaces } from './access';
import type { Frozen } from './batch';
import { Artifacts } from './artifacts';
import { Changes } from './changes';
import { Questions } from './questions';
import { Log } from './log';
import { Replays } from './replays';
import { Provenance } from './provenance';
import { Packets } from './packets';
import { Claims } from './claims';
import { Events } from './events';
import type { ItemInput } from './item-input';
import { everyItem } from './paging';
import { type ClaimInput, type PendingClaim, pendingClaim } from './pending-claim';
import { type Recorded, Recorder, type RecorderOptions } from './recorder';
import { Run, type RunDefaults } from './run';
import { Runs } from './runs';
import { serialise } from './serialise';
import { type ConnectionOptions, Transport } from './transport';

type Publish = typeof evidenceRoutes.publish;
type Apply = typeof definitionRoutes.apply;
type ListDefinitions = typeof definitionRoutes.list;
type Whoami = typeof accessRoutes.whoami;
export type Definitions = BodyInput<Apply>;

export interface ReadbackOptions extends ConnectionOptions, RecorderOptions {
  /** The agent of every item that names none. */
  agent?: string;
}

/** A client of one workspace. Failures are thrown as `RequestError`. */
export class Readback extends Transport {
  readonly claims = new Claims(this);
  readonly events = new Events(this);
  readonly runs = new Runs(this);
  readonly artifacts = new Artifacts(this);
  readonly changes = new Changes(this);
  readonly questions = new Questions(this);
  readonly log = new Log(this);
  readonly replays = new Replays(this);
  readonly provenance = new Provenance(this);
  readonly packets = new Packets(this);
  readonly keys = new Keys(this);
  readonly workspaces = new Workspaces(this);
  readonly #agent?: string;
  readonly #recorder: Recorder;

  constructor(options: ReadbackOptions) {
    super(options);
    this.#agent = options.agent;
    this.#recorder = new Recorder(
      {
        publish: (items) => this.publishFrozen(items),
        upload: ({ bytes, mediaType }) => this.artifacts.put(bytes, { media_type: mediaType }),
      },
      options,
    );
  }

  /** Records one conversation or job. `defaults` go into each of its events. */
  run(id: string | number | bigint, defaults: RunDefaults = {}): Run {
    return new Run(String(id), defaults, this.#recorder, (claim) => this.claim(claim));
  }

  /**
   * Stamps the item with `event_ts` and an idempotency key, where it has none, and sends it in the background, in the
   * order of the calls. The promise need not be awaited: a failure also goes to `onError` and to the next `flush()`.
   */
  record(item: ItemInput): Promise<Recorded> {
    return this.#recorder.record(() => item);
  }

  /** `record` for a claim, whose grade can then be awaited. */
  claim(claim: ClaimInput): PendingClaim {
    return pendingClaim(this.record(claim), this);
  }

  /** Waits until all that was recorded so far is answered. Throws if anything has failed since the last flush. */
  flush(): Promise<void> {
    return this.#recorder.flush();
  }

  /**
   * Publishes exactly these items in one request, and stamps nothing. An item's identity is its content, so sending
   * it again adds nothing. Items are accepted one by one: look at `rejected`.
   */
  async publish(items: readonly ItemInput[]): Promise<PublishAnswer> {
    return this.publishFrozen(items.map((item) => ({ text: serialise(item) })));
  }

  /** `publish` for items that are JSON text already. */
  publishFrozen(items: readonly Pick<Frozen, 'text'>[]): Promise<PublishAnswer> {
    const agent = this.#agent === undefined ? '' : `"agent":${serialise(this.#agent)},`;
    const raw = `{${agent}"items":[${items.map((item) => item.text).join()}]}`;
    const headers = { 'content-type': 'application/json' };
    return this.call<Publish>({ method: 'POST', path: '/v1/evidence' }, { raw, headers, repeatable: true });
  }

  /** Applies definitions, all or none. */
  apply(body: Definitions): Promise<AnswerOf<Apply>> {
    return this.call<Apply>({ method: 'POST', path: '/v1/definitions' }, { body, repeatable: true });
  }

  /** The definitions in force. */
  definitions(query: QueryInput<ListDefinitions> = {}) {
    const route = { method: 'GET', path: '/v1/definitions' } as const;
    return everyItem((page) => this.call<ListDefinitions>(route, { query: page }), query);
  }

  /** The workspace, publisher name and role of the key. */
  whoami(): Promise<AnswerOf<Whoami>> {
    return this.call<Whoami>({ method: 'GET', path: '/v1/whoami' });
  }
}
