import type { Recorded } from '../ledger/recorded';
import { compileControl } from './compile';
import type { Control } from './control';

/** Every version of a workspace's controls, by the seq from which each is in force. */
export class Catalog {
  private readonly versions = new Map<string, { seq: number; control: Control }[]>();
  private readonly sayers = new Set<string>();
  private readonly callers = new Map<string, Set<string>>();
  /** With the seq of the first control that names each. */
  private readonly actionNames = new Map<string, number>();
  private derivesSince = Infinity;
  /** The seqs at which a control with `says` changed. */
  private readonly sayingChanges: number[] = [];
  /** The controls with `says`, as they stood after so many of those changes. */
  private said = { changes: 0, controls: new Array<Control>() };
  private readonly replaced: Set<string>;

  /** `replacements` are in force from the start, instead of every recorded version with their ids. */
  constructor(replacements: Control[] = []) {
    this.replaced = new Set(replacements.map(({ id }) => id));
    for (const control of replacements) this.put(control, -1);
  }

  /** Takes definitions in seq order. True if runs must now keep more of their calls than they have kept. */
  add({ seq, event }: Recorded<'definition'>): boolean {
    if (event.kind !== 'control' || this.replaced.has(event.id)) return false;
    const [names, derived] = [this.actionNames.size, this.derivesFromCalls()];
    this.put(compileControl(event.definition, event.version), seq);
    return this.actionNames.size > names || this.derivesFromCalls() !== derived;
  }

  inForce(id: string, seq: number): Control | undefined {
    return this.versions.get(id)?.findLast((version) => version.seq < seq)?.control;
  }

  /** The controls that derive claims from what an assistant says. */
  saying(seq: number): Control[] {
    const changes = this.sayingChanges.findLastIndex((changed) => changed < seq) + 1;
    if (changes !== this.said.changes) this.said = { changes, controls: this.allInForce(this.sayers, seq) };
    return this.said.controls;
  }

  /** The controls that derive claims from calls of this action. */
  calling(name: string, seq: number): Control[] {
    return this.allInForce(this.callers.get(name), seq).filter(
      (control) => control.fromCalls && control.action?.names.includes(name),
    );
  }

  /** Whether any control before `seq` does. */
  derivesFromCalls(seq = Infinity): boolean {
    return this.derivesSince < seq;
  }

  /** Whether any control before `seq` does. */
  namesAction(name: string, seq = Infinity): boolean {
    return (this.actionNames.get(name) ?? Infinity) < seq;
  }

  private allInForce(ids: Set<string> | undefined, seq: number): Control[] {
    return ids?.size ? [...ids].flatMap((id) => this.inForce(id, seq) ?? []) : [];
  }

  private put(control: Control, seq: number): void {
    const { id } = control;
    this.versions.set(id, [...(this.versions.get(id) ?? []), { seq, control }]);
    if (control.says.length > 0) this.sayers.add(id);
    if (this.sayers.has(id)) this.sayingChanges.push(seq);
    if (control.fromCalls) this.derivesSince = Math.min(this.derivesSince, seq);
    for (const name of control.action?.names ?? []) {
      if (!this.actionNames.has(name)) this.actionNames.set(name, seq);
      if (control.fromCalls) this.callers.set(name, (this.callers.get(name) ?? new Set<string>()).add(id));
    }
  }
}
