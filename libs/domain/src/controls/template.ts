import { isObject, type Json, type JsonObject } from '@readback/contracts';
import { type Path, valueAt } from './paths';

/** What templates and expressions are filled from. */
export interface Scope {
  entity?: string;
  selected?: string;
  params?: JsonObject;
  result?: Json;
  provider_id?: string;
}

/** One `{...}` of a template, or one variable that an expression needs. */
export interface Slot {
  name: string;
  root: keyof Scope;
  path: Path;
}

/** A JSON value whose strings may hold slots. */
export interface Template<T extends Json = Json> {
  slots: Slot[];
  /** Undefined if a slot has no value. */
  fill(scope: Scope): T | undefined;
  /** With each slot that has no value left as it was written. */
  draft(scope: Scope): T;
}

export const ofResult = ({ root }: Slot): boolean => root === 'result' || root === 'provider_id';

export const slotValue = ({ root, path }: Slot, scope: Scope): Json | undefined =>
  valueAt(scope[root], path) ?? undefined;

export class TemplateError extends Error {}

function slotOf(name: string, selection: string | undefined): Slot | undefined {
  if (name === 'entity' || name === 'provider_id') return { name, root: name, path: [] };
  if (name === selection) return { name, root: 'selected', path: [] };
  const [root, ...path] = name.split('.');
  if ((root === 'params' && path.length > 0) || root === 'result') return { name, root, path };
  if (!/^[\w.-]+$/.test(name.trim())) return undefined;
  const known = ['{entity}', ...(selection ? [`{${selection}}`] : []), '{params.x}', '{result.x}', '{provider_id}'];
  throw new TemplateError(`unknown template {${name}}: use ${known.join(', ')}`);
}

/** A string as its literal texts and slots, in order. */
export const partsOf = (text: string, selection: string | undefined): (string | Slot)[] =>
  text
    .split(/\{([^{}]+)\}/)
    .map((part, at) => (at % 2 === 0 ? part : (slotOf(part, selection) ?? `{${part}}`)))
    .filter((part) => part !== '');

const isSlot = (name: string, selection: string | undefined) =>
  name === selection || /^(entity|provider_id|(params|result)\..+)$/.test(name);

/** What is wrong with a member whose value is null, if it is a template that YAML read as an object. */
export const unquoted = (key: string, selection: string | undefined): string | undefined =>
  isSlot(key, selection) ? `write "{${key}}" in quotes: without them YAML reads an object` : undefined;

/** Refuses spellings that look like a template and are none, since every right call would then be judged wrong. */
function refuseLookalike(value: Json, selection: string | undefined): void {
  const [key, ...others] = isObject(value) ? Object.keys(value) : [];
  const bare = key !== undefined && others.length === 0 && valueAt(value, [key]) === null && unquoted(key, selection);
  if (bare) throw new TemplateError(bare);
  const [doubled, name = ''] = (typeof value === 'string' && /^[{$]\{([\w.-]+)\}\}?$/.exec(value)) || [];
  if (isSlot(name, selection)) throw new TemplateError(`write {${name}}, not ${doubled}`);
}

type Filler<T = Json> = (scope: Scope, lacks: () => void) => T;

function fillerOf(value: Json, selection: string | undefined, slots: Slot[]): Filler {
  refuseLookalike(value, selection);
  if (Array.isArray(value)) {
    const items = value.map((item) => fillerOf(item, selection, slots));
    return (scope, lacks) => items.map((item) => item(scope, lacks));
  }
  if (isObject(value)) {
    const members = Object.keys(value)
      .sort()
      .map((key) => [key, fillerOf(value[key]!, selection, slots)] as const);
    return (scope, lacks) => Object.fromEntries(members.map(([key, member]) => [key, member(scope, lacks)]));
  }
  if (typeof value !== 'string') return () => value;

  const parts = partsOf(value, selection);
  slots.push(...parts.filter((part) => typeof part !== 'string'));
  const fillPart = (part: string | Slot, scope: Scope, lacks: () => void): Json => {
    if (typeof part === 'string') return part;
    const filled = slotValue(part, scope);
    if (filled !== undefined && (parts.length === 1 || typeof filled !== 'object')) return filled;
    lacks();
    return `{${part.name}}`;
  };
  if (parts.length === 1) return (scope, lacks) => fillPart(parts[0]!, scope, lacks);
  return (scope, lacks) =>
    (parts.map((part) => fillPart(part, scope, lacks)) as (string | number | boolean)[]).join('');
}

export type Filled<T extends Json> = T extends JsonObject ? JsonObject : Json;

/** A string that is one slot keeps the type of the slot's value. Throws a TemplateError for an unknown slot. */
export function template<T extends Json>(value: T, selection: string | undefined): Template<Filled<T>> {
  const slots: Slot[] = [];
  const filler = fillerOf(value, selection, slots) as Filler<Filled<T>>;
  return {
    slots,
    draft: (scope) => filler(scope, () => {}),
    fill(scope) {
      let whole = true;
      const filled = filler(scope, () => (whole = false));
      return whole ? filled : undefined;
    },
  };
}

/** A filled template where a name or an id is wanted. */
export const asText = (value: Json | undefined): string | undefined =>
  value === undefined || value === '' || typeof value === 'object' ? undefined : String(value);
