import {
  type CheckDefinition,
  type ControlDefinition,
  durationMs,
  EVIDENCE_KINDS,
  type EvidenceKind,
  type Fault,
  type Json,
  messageOf,
  refuse,
} from '@readback/contracts';
import { type RE2JS, RE2JSException } from 're2js';
import { type Expression, expression, ExpressionError } from './cel';
import type { ActionRule, ArgumentRule, CheckRule, Control, PacketGate, Tie } from './control';
import { unknownField } from './packet-gate';
import { leavesOf, type Path } from './paths';
import { compilePattern, saying } from './saying';
import { ofResult, partsOf, type Slot, template, TemplateError } from './template';
import { unmeetable } from './unmeetable';

type Where = Fault['path'];

export const CHECK_VARIABLES = ['state', 'entity', 'params', 'result'];

/** What an expression cannot do without. One that tests for fields needs only its variables. */
function slotsOf(assert: Expression | undefined, roots: Slot['root'][]): Slot[] {
  return (assert?.reads ?? []).flatMap(([name, ...fields]) => {
    const root = roots.find((known) => known === name);
    const path = assert!.guarded ? [] : fields;
    return !root || (root === 'params' && path.length === 0) ? [] : [{ name: [root, ...path].join('.'), root, path }];
  });
}

function tiesOf(assert: Expression | undefined): Tie[] {
  return (assert?.equalities ?? []).flatMap((sides) => {
    const path = sides.find(([root]) => root === 'arguments')?.slice(1);
    const [root, ...fields] = sides.find(([name]) => name !== 'arguments') ?? [];
    if (!path || (root !== 'entity' && root !== 'params')) return [];
    return { path, slot: { name: [root, ...fields].join('.'), root, path: fields } };
  });
}

class Compiler {
  readonly faults: Fault[];

  constructor(private readonly definition: ControlDefinition) {
    this.faults = unmeetable(definition);
  }

  control(version: number): Control {
    const { id, selection, action, acknowledgement, approvers, citation, verification, claims_from } = this.definition;
    const ackId = acknowledgement && this.template(acknowledgement.id, ['acknowledgement', 'id'], 'after');
    const declared: Partial<Record<EvidenceKind, unknown>> = {
      entity_selection: selection,
      action_argument: action,
      approval_state: approvers,
      citation,
    };
    return {
      id,
      version,
      selection,
      action: action && this.action(action),
      acknowledgement: ackId && {
        provider: acknowledgement.provider,
        id: ackId,
        needsResult: ackId.slots.some(ofResult),
      },
      approvers,
      citation: citation && {
        contains:
          citation.contains === undefined
            ? undefined
            : this.template(citation.contains, ['citation', 'contains'], 'before'),
        packet: citation.packet && this.gate(citation.packet.template, citation.packet.assert),
      },
      checks: (verification?.after ?? []).map((check, at) => this.check(check, ['verification', 'after', at])),
      required: EVIDENCE_KINDS.filter((kind) => this.definition.evidence_required.includes(kind) || declared[kind]),
      level: this.definition.level ?? (verification ? 'verified' : action ? 'confirmed' : 'observed'),
      validForMs: durationMs(this.definition.valid_for),
      says: (claims_from?.says ?? []).flatMap(
        (pattern, at) => this.attempt(['claims_from', 'says', at], () => saying(pattern)) ?? [],
      ),
      entities: this.pattern(claims_from?.entities, ['claims_from', 'entities']),
      fromCalls: claims_from?.calls ?? false,
    };
  }

  private action({
    name,
    arguments: pattern = {},
    assert,
    result,
    once,
    latest,
  }: NonNullable<ControlDefinition['action']>): ActionRule {
    const rules = leavesOf(pattern).map(([path, value]) => this.argument(path, value));
    const callAssert = this.expression(assert, ['arguments', 'entity', 'params'], ['action', 'assert']);
    const resultRule = result && {
      expect: result.expect && this.template(result.expect, ['action', 'result', 'expect'], 'before'),
      assert: this.expression(result.assert, ['output', 'entity', 'params', 'result'], ['action', 'result', 'assert']),
    };
    const slots = [...rules.flatMap((rule) => rule.value.slots), ...slotsOf(callAssert, ['entity', 'params'])];
    const resultSlots = [...(resultRule?.expect?.slots ?? []), ...slotsOf(resultRule?.assert, ['entity', 'params'])];
    return {
      names: [...new Set(name)],
      arguments: rules,
      assert: callAssert,
      ties: tiesOf(callAssert),
      result: resultRule && { ...resultRule, slots: resultSlots },
      once,
      latest,
      slots,
    };
  }

  private argument(path: Path, written: Json): ArgumentRule {
    const value = this.template(written, ['action', 'arguments', ...path], 'before');
    const rule = { path, value, ofEntity: value.slots.some(({ root }) => root === 'entity' || root === 'selected') };
    if (typeof written !== 'string' || value.slots.length !== 1) return rule;
    const parts = partsOf(written, this.definition.selection);
    const at = parts.findIndex((part) => typeof part !== 'string');
    const texts = parts.map((part) => (typeof part === 'string' ? part : ''));
    return {
      ...rule,
      tells: { prefix: texts.slice(0, at).join(''), slot: value.slots[0]!, suffix: texts.slice(at).join('') },
    };
  }

  private gate(templates: string[] | undefined, sources: string[] = []): PacketGate {
    const asserts = sources.flatMap((source, at) => {
      const path = ['citation', 'packet', 'assert', at];
      const assert = this.expression(source, ['packet', 'entity', 'params'], path);
      const message = assert?.reads.map(unknownField).find(Boolean);
      if (message) this.faults.push({ path, message });
      return assert ?? [];
    });
    return { templates, asserts, slots: asserts.flatMap((assert) => slotsOf(assert, ['entity', 'params'])) };
  }

  private check(definition: CheckDefinition, where: Where): CheckRule {
    const entity = this.template(definition.entity, [...where, 'entity'], 'after');
    const expect = definition.expect && this.template(definition.expect, [...where, 'expect'], 'after');
    const pending = definition.pending && this.template(definition.pending, [...where, 'pending'], 'after');
    const variables = CHECK_VARIABLES.filter((name) => name !== 'result' || this.definition.action);
    const assert = this.expression(definition.assert, variables, [...where, 'assert']);
    const slots = [entity, expect, pending]
      .flatMap((part) => part?.slots ?? [])
      .concat(slotsOf(assert, ['entity', 'params', 'result']));
    const recheckMs = definition.recheck.map(durationMs).sort((a, b) => a - b);
    return {
      definition,
      entity,
      expect,
      pending,
      assert,
      withinMs: durationMs(definition.within),
      recheckMs,
      slots,
      needsResult: slots.some(ofResult),
    };
  }

  /** `stage` is when it is filled: before or after the confirming result is known. */
  private template<T extends Json>(value: T, path: Where, stage: 'before' | 'after') {
    const compiled =
      this.attempt(path, () => template(value, this.definition.selection)) ?? template('' as T, undefined);
    if (compiled.slots.some(ofResult) && (stage === 'before' || !this.definition.action)) {
      const message =
        '{result.x} and {provider_id} come from the confirming result, so only the checks and the acknowledgement of a control with an action can use them';
      this.faults.push({ path, message });
    }
    return compiled;
  }

  private expression(source: string | undefined, variables: string[], path: Where): Expression | undefined {
    return source === undefined ? undefined : this.attempt(path, () => expression(source, variables));
  }

  private pattern(source: string | undefined, path: Where): RE2JS | undefined {
    return source === undefined ? undefined : this.attempt(path, () => compilePattern(source));
  }

  private attempt<T>(path: Where, compile: () => T): T | undefined {
    try {
      return compile();
    } catch (error) {
      if (![TemplateError, ExpressionError, RE2JSException, RangeError].some((kind) => error instanceof kind))
        throw error;
      this.faults.push({ path, message: messageOf(error) });
      return undefined;
    }
  }
}

/** Throws an `invalid_definition` whose faults' paths start with `where`. */
export function compileControl(definition: ControlDefinition, version: number, where: Where = []): Control {
  const compiler = new Compiler(definition);
  const control = compiler.control(version);
  if (compiler.faults.length === 0) return control;
  throw refuse(
    'invalid_definition',
    compiler.faults.map(({ path, message }) => ({ path: [...where, ...path], message })),
  );
}
