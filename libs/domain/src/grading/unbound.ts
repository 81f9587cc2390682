import { authorityOf } from '@readback/contracts';
import { canonical, sha256 } from '@readback/proof';
import { is, type Recorded } from '../ledger/recorded';
import { Call } from './call';
import { obtain } from './signal';

/** Finds the evidence of one run that no identifier binds. Give it the run's entries in order. */
export class UnboundFinder {
  private readonly calls = new Map<string, Call>();
  private readonly providerIds = new Set<string>();
  private readonly loose: { seq: number; call?: Call; providerId?: string }[] = [];

  add(entry: Recorded): void {
    const { event, seq } = entry;
    if (event.type === 'ack') this.loose.push({ seq, providerId: event.provider_id });
    if (event.type !== 'action' && event.type !== 'result' && event.type !== 'approval') return;
    const call = obtain(this.calls, `${authorityOf(entry.role)} ${event.call_id}`, () => new Call());
    if (event.type === 'result' && event.provider_id !== undefined) this.providerIds.add(event.provider_id);
    if (!is(entry, 'action')) return void this.loose.push({ seq, call });
    const { type, run, call_id, name, turn, event_ts } = entry.event;
    const digest = sha256(canonical(entry.event.arguments ?? null));
    const { id, recordedAt, publisher, role } = entry;
    call.addAction({
      seq,
      id,
      recordedAt,
      publisher,
      role,
      event: { type, run, call_id, name, turn, event_ts, arguments: digest },
    });
  }

  /** Each unbound entry's seq, with the reason. */
  result(): { seq: number; reason: string }[] {
    return this.loose.flatMap(({ seq, call, providerId }) => {
      if (!call)
        return this.providerIds.has(providerId!) ? [] : { seq, reason: 'no result of the run has its provider_id' };
      if (call.actions.length === 0) return { seq, reason: 'no action of the same authority has its call_id' };
      return call.shared ? { seq, reason: 'different actions have its call_id' } : [];
    });
  }
}
