import stringify from 'safe-stable-stringify';

/**
 * The RFC 8785 form of a JSON value. Half a surrogate pair, which the RFC leaves out, is written as a `\uXXXX` escape.
 * Members whose value is `undefined` are omitted.
 */
export const canonical = (value: string | number | boolean | null | object): string =>
  // `trim` removes nothing. It makes one flat string of a tree of dozens, which each reader and the collector would walk.
  stringify(value).trim();
