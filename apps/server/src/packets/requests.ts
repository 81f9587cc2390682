import { Injectable } from '@nestjs/common';
import { fitsIn, isoTime, type JsonObject, type LedgerEvent, LIMITS } from '@readback/contracts';
import { platformDraft, type Publisher } from '@readback/domain';
import { canonical } from '@readback/proof';
import { randomUUID } from 'node:crypto';
import { Refusal } from '../definitions/sql/refusal';
import { asReadbackError } from '../http/problems';
import { Stream } from '../stream/stream';

/** What files a request's event in the audit trail. */
export type Labels = Pick<LedgerEvent, 'run' | 'agent' | 'scope_key'>;

export const labelsOf = ({ run, agent, scope_key }: Labels): Labels => ({ run, agent, scope_key });

export const requesterOf = ({ publisher, role }: Publisher) => ({ publisher, role });

const KEPT_BYTES = LIMITS.eventBytes / 2;

/** Puts each request to a source into the ledger: its outcome, or its refusal with the rule. */
@Injectable()
export class Requests {
  constructor(private readonly stream: Stream) {}

  /** Nothing is answered before it is recorded. `request` is what a refusal keeps. */
  async record<E extends LedgerEvent>(by: Publisher, request: Labels & { type: E['type'] }, work: () => Promise<E>) {
    // Equal requests at one instant are still two entries.
    const metadata = { request_id: randomUUID() };
    const { event, draft } = await work()
      .then((event) => {
        const draft = platformDraft(by.workspace, { ...event, metadata });
        if (fitsIn(draft.text, LIMITS.eventBytes)) return { event, draft };
        throw new Refusal('too_large', 'max_bytes', 'the result is more than an event can hold, 1 MiB');
      })
      .catch((error: unknown) => this.refuse(by, request, metadata, error));
    const [entered] = await this.stream.enter(by.workspace, [draft]);
    return { id: entered!.id, seq: entered!.seq, event };
  }

  private async refuse(
    by: Publisher,
    request: Labels & { type: string },
    metadata: JsonObject,
    cause: unknown,
  ): Promise<never> {
    const error = asReadbackError(cause);
    const { code, message } = error;
    const refusal = platformDraft(by.workspace, {
      type: 'refusal',
      ...labelsOf(request),
      event_ts: isoTime(Date.now()),
      metadata,
      code,
      rule: error instanceof Refusal ? { id: error.rule, text: error.text } : { id: code, text: message },
      by: requesterOf(by),
      refused: fitsIn(canonical(request), KEPT_BYTES) ? request : { type: request.type },
    });
    await this.stream.append(by.workspace, [refusal]);
    throw error;
  }
}
