import widthOf from 'fast-string-width';
import { plain } from './terminal';

export type Cell = string | number | undefined;

/** Aligned columns of users' text, made plain. Numbers stand to the right, and nothing is cut. */
export function table(head: string[], rows: Cell[][]): string {
  const cells = [head.map((title) => title.toUpperCase()), ...rows].map((row) =>
    row.map((cell) => {
      const text = plain(String(cell ?? '-'));
      return { text, width: widthOf(text), right: typeof cell === 'number' };
    }),
  );
  const widths = head.map((_, column) => cells.reduce((most, row) => Math.max(most, row[column]?.width ?? 0), 0));
  const lines = cells.map((row) =>
    row.map(({ text, width, right }, column) => {
      const padding = ' '.repeat(widths[column]! - width);
      return right ? padding + text : text + padding;
    }),
  );
  return lines.map((line) => `${line.join('  ').trimEnd()}\n`).join('');
}

export const printTable = (head: string[], rows: Cell[][]): void => void process.stdout.write(table(head, rows));

/** The first 59 characters of a text that has more than 60. */
const TOO_LONG = /^.{59}(?=..)/su;

/** Prose cut to fit a column, with a mark where it was cut. */
export function clipped(text: string): string {
  const start = TOO_LONG.exec(text)?.[0];
  return start === undefined ? text : `${start}…`;
}
