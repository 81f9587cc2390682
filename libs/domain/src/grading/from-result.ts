import { ofResult, type Slot } from '../controls/template';
import type { Value, Variable } from './judged';
import type { Sheet } from './sheet';
import type { Tally } from './tally';

/** The value that the confirming results give to templates, with a finding if they give none or several. */
export function fromResult(
  sheet: Sheet,
  calls: Tally | undefined,
  variable: Variable,
  slots: Slot[],
): Value | undefined {
  if (sheet.lacks(slots.filter((slot) => !ofResult(slot))) || !calls?.has('confirmed')) return undefined;
  const value = calls.value(variable);
  if (typeof value === 'object') return value;

  const names = [...new Set(slots.filter(ofResult).map(({ name }) => `{${name}}`))].join(', ');
  const results = calls.first('confirmed').map((call) => call.confirming);
  if (value === 'differ') sheet.find('ambiguous', `the confirming results give ${names} different values`, results);
  else sheet.find('incomplete_claim', `the confirming result gives ${names} no value`, results);
  return undefined;
}
