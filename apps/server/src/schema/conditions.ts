/** Builds a statement whose values are all parameters. */
export class Parameters {
  readonly values: unknown[] = [];

  /** The placeholder for a value. */
  readonly bind = (value: unknown): string => `$${this.values.push(value)}`;

  /** `column op $n`, or nothing if there is no value. */
  readonly compare = (column: string, op: string, value: unknown): string | undefined =>
    value === undefined ? undefined : `${column} ${op} ${this.bind(value)}`;

  /** `column = $n` on the key of a text, or nothing if there is no text. */
  readonly keyed = (column: string, text: string | undefined, keyOf: (text: string) => number): string | undefined =>
    text === undefined ? undefined : this.compare(column, '=', keyOf(text));
}

export const all = (...conditions: (string | false | undefined)[]): string =>
  conditions.filter(Boolean).join(' and ') || 'true';

/** Whether a value passes a filter that may not be set. It settles what an index key only narrowed. */
export const passes = <T>(value: T | undefined, filter: T | undefined): boolean =>
  filter === undefined || value === filter;
