import { fitsIn, LIMITS } from '@readback/contracts';
import type { Control } from '../controls/control';
import { show } from '../controls/match';
import { asText } from '../controls/template';
import { is } from '../ledger/recorded';
import { ref } from '../ledger/refs';
import { fromResult } from './from-result';
import type { Sheet } from './sheet';
import type { Tally } from './tally';

export function gradeAcknowledgement(
  sheet: Sheet,
  rule: NonNullable<Control['acknowledgement']>,
  calls: Tally | undefined,
): void {
  const { provider, needsResult } = rule;
  const id = needsResult
    ? fromResult(sheet, calls, 'ack', rule.id.slots)?.key
    : sheet.lacks(rule.id.slots)
      ? undefined
      : asText(rule.id.fill(sheet.scope));
  if (id === undefined) return;
  if (!fitsIn(id, LIMITS.nameBytes)) return sheet.find('incomplete_claim', `no ack can have the id ${show(id)}`);

  const acks = sheet.exhibits.referring(ref.ack(provider, id)).filter((entry) => is(entry, 'ack'));
  const positive = acks.filter(({ event }) => event.ok === true);
  const negative = acks.filter(({ event }) => event.ok === false);
  sheet.supply('acknowledgement', positive.slice(0, LIMITS.witnesses));
  if (negative.length > 0)
    sheet.find('provider_rejected', `${provider} rejected ${show(id)}`, negative, 'unless_verified');
  else if (positive.length === 0) {
    sheet.awaits = true;
    sheet.find('awaiting_acknowledgement', `${provider} has not acknowledged ${show(id)}`, acks);
  }
}
