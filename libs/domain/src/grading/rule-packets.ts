import type { PacketGate } from '../controls/control';
import { gatedPart } from '../controls/packet-gate';
import { is, isObserved, type Recorded } from '../ledger/recorded';
import type { Sheet } from './sheet';

function passes(sheet: Sheet, { templates, asserts }: PacketGate, source: Recorded<'packet'>): boolean {
  const name = `the packet ${source.id.slice(0, 12)}`;
  const template = source.event.query.id;
  if (templates && !templates.includes(template)) {
    sheet.find('untraceable', `${name} is of the template ${template}, not ${templates.join(' or ')}`, [source]);
    return false;
  }
  const { entity, params = {} } = sheet.scope;
  const variables = { packet: gatedPart(source.event), entity, params };
  const failures = asserts.map((assert) => assert.test(variables)).filter((verdict) => verdict.holds !== true);
  for (const { holds, why } of failures) {
    if (holds === false) sheet.find('unsupported_citation', `${name}: ${why}`, [source], 'always');
    else sheet.find('unverifiable', `${name}: ${why}`, [source]);
  }
  return failures.length === 0;
}

/** Puts every packet among a claim's sources to the gate. True if there is one, and all of them pass. */
export function gradePackets(sheet: Sheet, gate: PacketGate, sources: Recorded[]): boolean {
  const packets = sources.filter((source) => is(source, 'packet')).filter(isObserved);
  sheet.show('citation', packets);
  if (packets.length === 0) sheet.find('untraceable', 'no packet is cited: cite one as {"event": <its id>}');
  if (packets.length === 0 || sheet.lacks(gate.slots)) return false;
  return packets.filter((packet) => !passes(sheet, gate, packet)).length === 0;
}
