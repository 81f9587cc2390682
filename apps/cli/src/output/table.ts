import Table from 'cli-table3';
import { plain } from './terminal';

export type Cell = string | number | undefined;

const BORDERS = ['top', 'bottom'].flatMap((edge) => [edge, `${edge}-mid`, `${edge}-left`, `${edge}-right`]);
const RULES = ['left', 'left-mid', 'mid', 'mid-mid', 'right', 'right-mid'];
const chars = { ...Object.fromEntries([...BORDERS, ...RULES].map((part) => [part, ''])), middle: '  ' };
const style = { head: [], border: [], 'padding-left': 0, 'padding-right': 0 };

/** cli-table3 takes time in the square of its rows, so a long table is laid out in parts. */
const PART_ROWS = 200;

/** Aligned columns of users' text, made plain. Numbers stand to the right, and nothing is cut. */
export function table(head: string[], rows: Cell[][]): string {
  const lines: string[] = [];
  for (let start = 0; start === 0 || start < rows.length; start += PART_ROWS) {
    const part = new Table({ chars, style });
    const cells = [head.map((title) => title.toUpperCase()), ...rows.slice(start, start + PART_ROWS)];
    part.push(
      ...cells.map((row) =>
        row.map((cell) =>
          typeof cell === 'number' ? { content: String(cell), hAlign: 'right' as const } : plain(cell ?? '-'),
        ),
      ),
    );
    lines.push(...part.toString().split('\n'));
  }
  return lines.map((line) => `${line.trimEnd()}\n`).join('');
}

export const printTable = (head: string[], rows: Cell[][]): void => void process.stdout.write(table(head, rows));

const CLIP_CHARACTERS = 60;

/** Prose cut to fit a column, with a mark where it was cut. */
export function clipped(text: string): string {
  const characters = [...text.slice(0, 2 * CLIP_CHARACTERS + 1)];
  return characters.length > CLIP_CHARACTERS ? `${characters.slice(0, CLIP_CHARACTERS - 1).join('')}…` : text;
}
