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

const CLIP_CHARACTERS = 60;

/** Prose cut to fit a column, with a mark where it was cut. */
export function clipped(text: string): string {
  const characters = [...text.slice(0, 2 * CLIP_CHARACTERS + 1)];
  return characters.length > CLIP_CHARACTERS ? `${characters.slice(0, CLIP_CHARACTERS - 1).join('')}…` : text;
}
