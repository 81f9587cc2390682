import { Injectable } from '@nestjs/common';
import {
  type Accepted,
  ERRORS,
  fitsIn,
  isObject,
  type Json,
  type LedgerEvent,
  LIMITS,
  parseItem,
  PLATFORM_EVENTS,
  type PublishAnswer,
  PUBLISHES,
  ReadbackError,
  type Role,
  unstorable,
} from '@readback/contracts';
import { type Draft, draftOf, type Objection, type Publisher } from '@readback/domain';
import { supersedersOf } from '../claims/superseders';
import { Settings } from '../config/settings';
import { Metrics } from '../telemetry/metrics';
import { Stream } from '../stream/stream';
import { Database, mapInSlices } from '@readback/platform';
import type { Envelope } from './envelope';

export type Sender = Publisher & { role: Role };

export interface Published {
  answer: PublishAnswer;
  /** The items are durable in the stream, and not yet in the ledger. */
  queued: boolean;
}

const forbidden = (message: string): Objection => ({ code: 'forbidden', message });

/** The one ingest path: every way in ends here. */
@Injectable()
export class Ingest {
  constructor(
    private readonly stream: Stream,
    private readonly database: Database,
    private readonly settings: Settings,
    private readonly metrics: Metrics,
  ) {}

  /** `eager` lets it answer as soon as the items are queued. */
  async publish(sender: Sender, { agent, items }: Envelope, eager = false): Promise<Published> {
    const outcomes = await mapInSlices(items, (item) =>
      item instanceof ReadbackError ? item : this.draft(sender, item, agent),
    );
    const drafts = outcomes.filter((outcome): outcome is Draft => !(outcome instanceof ReadbackError));
    const fates = drafts.length === 0 ? [] : await this.stream.append(sender.workspace, drafts, eager);

    const answer: PublishAnswer = { accepted: [], rejected: [] };
    const repeatedClaims: Accepted[] = [];
    let [next, duplicates] = [0, 0];
    outcomes.forEach((outcome, index) => {
      const fate =
        outcome instanceof ReadbackError ? outcome : (fates?.[next++] ?? outcome.objection ?? { id: outcome.id });
      if ('code' in fate) {
        answer.rejected.push({ index, code: fate.code, message: fate.message, retryable: ERRORS[fate.code].retryable });
        return this.metrics.items.inc({ outcome: fate.code });
      }
      const accepted: Accepted = { index, ...fate };
      answer.accepted.push(accepted);
      if (!accepted.duplicate) return;
      duplicates++;
      if ((outcome as Draft).event.type === 'claim') repeatedClaims.push(accepted);
    });
    this.metrics.items.inc({ outcome: fates ? 'accepted' : 'queued' }, answer.accepted.length - duplicates);
    if (duplicates > 0) this.metrics.items.inc({ outcome: 'duplicate' }, duplicates);

    const superseders = await supersedersOf(
      this.database,
      sender.workspace,
      repeatedClaims.map(({ id }) => id),
    );
    for (const accepted of repeatedClaims) accepted.superseded_by = superseders.get(accepted.id);
    return { answer, queued: !fates };
  }

  /** Validates one item. One that its sender may not publish is drafted with an objection, and leaves a refusal. */
  draft(sender: Sender, value: Json, agent?: string): Draft | ReadbackError {
    try {
      const forged =
        isObject(value) &&
        typeof value.type === 'string' &&
        Object.hasOwn(PLATFORM_EVENTS, value.type) &&
        !unstorable(value, LIMITS.eventDepth);
      const draft = draftOf(sender, forged ? (value as LedgerEvent) : parseItem(value, agent));
      if (!fitsIn(draft.text, LIMITS.eventBytes)) {
        throw new ReadbackError(
          'too_large',
          'an event may have at most 1 MiB: upload large values as artifacts and cite them',
        );
      }
      const objection = this.objectionTo(sender, draft.event);
      if (objection) draft.objection = objection;
      return draft;
    } catch (error) {
      if (error instanceof ReadbackError) return error;
      throw error;
    }
  }

  private objectionTo({ role, workspace }: Sender, event: LedgerEvent): Objection | undefined {
    const { type } = event;
    if (Object.hasOwn(PLATFORM_EVENTS, type)) return forbidden(`type: only Readback itself writes ${type} events`);
    if (!(PUBLISHES[role] as string[]).includes(type))
      return forbidden(`type: a key with the role ${role} may not publish ${type} events`);
    if (event.type === 'ack' && this.settings.config.providers[event.provider]?.workspace === workspace) {
      return forbidden(`provider: ${event.provider} sends its own acks, by signed webhook`);
    }
    return undefined;
  }
}
