import type { CheckDefinition, EvidenceKind, JsonObject, Level } from '@readback/contracts';
import type { RE2JS } from 're2js';
import type { Expression } from './cel';
import type { Path } from './paths';
import type { Saying } from './saying';
import type { Slot, Template } from './template';

/** One argument that a control names. */
export interface ArgumentRule {
  path: Path;
  value: Template;
  /** It names the entity, so another value there is another entity's call. */
  ofEntity: boolean;
  /** Set if the argument is one slot, perhaps inside fixed text: a call then tells that slot's value. */
  tells?: { prefix: string; slot: Slot; suffix: string };
}

/** An argument that must equal the entity or a param for an `assert` to hold, so that calls can be indexed by it. */
export interface Tie {
  path: Path;
  slot: Slot;
}

export interface ActionRule {
  names: string[];
  arguments: ArgumentRule[];
  assert?: Expression;
  ties: Tie[];
  result?: { expect?: Template<JsonObject>; assert?: Expression; slots: Slot[] };
  once: boolean;
  latest: boolean;
  /** What the claim must supply before a call can be judged. */
  slots: Slot[];
}

export interface CheckRule {
  definition: CheckDefinition;
  entity: Template;
  expect?: Template<JsonObject>;
  pending?: Template<JsonObject>;
  assert?: Expression;
  withinMs: number;
  /** Ascending. */
  recheckMs: number[];
  slots: Slot[];
  /** It is filled from the confirming result. */
  needsResult: boolean;
}

/** What every packet that a claim cites must meet. */
export interface PacketGate {
  templates?: string[];
  asserts: Expression[];
  slots: Slot[];
}

/** One version of a control, ready to grade with. */
export interface Control {
  id: string;
  version: number;
  selection?: string;
  action?: ActionRule;
  acknowledgement?: { provider: string; id: Template; needsResult: boolean };
  approvers?: string[];
  citation?: { contains?: Template; packet?: PacketGate };
  checks: CheckRule[];
  required: EvidenceKind[];
  level: Level;
  validForMs: number;
  says: Saying[];
  entities?: RE2JS;
  fromCalls: boolean;
}
