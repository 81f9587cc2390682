import { isObject, type Json, type JsonObject } from '@readback/contracts';
import { EACH, type Look, PRESENCE } from './cel-tree';

export type Path = readonly string[];

/** The value at a path of member names and array indexes. */
export function valueAt(root: Json | undefined, path: Path): Json | undefined {
  let value = root;
  for (const step of path) {
    if (Array.isArray(value)) value = /^\d+$/.test(step) ? value[Number(step)] : undefined;
    else value = isObject(value) && Object.hasOwn(value, step) ? value[step] : undefined;
  }
  return value;
}

/** Each value of a pattern that is compared whole, with the way to it. */
export const leavesOf = (pattern: Json, path: Path = []): [Path, Json][] =>
  isObject(pattern) && (path.length === 0 || Object.keys(pattern).length > 0)
    ? Object.keys(pattern)
        .sort()
        .flatMap((key) => leavesOf(pattern[key]!, [...path, key]))
    : [[path, pattern]];

/** A value cut down to what lies on the paths. An item or member of which nothing but its place matters becomes null. */
export function pick(value: Json, paths: readonly Look[]): Json {
  if (paths.some((path) => path.length === 0)) return value;
  const inward = paths.filter((path) => path[0] !== PRESENCE);
  if (paths.length > 0 && inward.length === 0) return null;
  if (typeof value !== 'object' || value === null) return value;
  const below = (key: string) => inward.filter(([step]) => step === key || step === EACH).map((path) => path.slice(1));
  const members = Object.entries(value).map(([key, member]) => ({ key, member, rest: below(key) }));
  if (!Array.isArray(value))
    return Object.fromEntries(members.flatMap(({ key, member, rest }) => (rest[0] ? [[key, pick(member, rest)]] : [])));
  const items = members.slice(0, members.findLastIndex(({ rest }) => rest[0]) + 1);
  return items.map(({ member, rest }) => (rest[0] ? pick(member, rest) : null));
}

/** A copy of an object with a value at a path. */
export function withValue(object: JsonObject, [key, ...rest]: Path, value: Json): JsonObject {
  const inner = valueAt(object, [key!]);
  return { ...object, [key!]: rest.length === 0 ? value : withValue(isObject(inner) ? inner : {}, rest, value) };
}
