import { isObject, type Json, type JsonObject } from '@readback/contracts';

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

/** A value cut down to the members that lie on the paths. */
export function pick(value: Json, paths: Path[]): Json {
  if (!isObject(value) || paths.some((path) => path.length === 0)) return value;
  const keys = [...new Set(paths.map((path) => path[0]!))].filter((key) => Object.hasOwn(value, key));
  const below = (key: string) => paths.filter((path) => path[0] === key).map((path) => path.slice(1));
  return Object.fromEntries(keys.map((key) => [key, pick(value[key]!, below(key))]));
}

/** A copy of an object with a value at a path. */
export function withValue(object: JsonObject, [key, ...rest]: Path, value: Json): JsonObject {
  const inner = valueAt(object, [key!]);
  return { ...object, [key!]: rest.length === 0 ? value : withValue(isObject(inner) ? inner : {}, rest, value) };
}
