const UNSAFE = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;
const SHORT_ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** A character as JSON would spell it. */
export const escapeCharacter = (character: string): string =>
  SHORT_ESCAPES[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** Text on one line, with whatever could move the cursor, restyle the terminal or reorder the line spelt out. */
export const plain = (text: string): string => text.replace(UNSAFE, escapeCharacter);

const lineEnded = (lines: string[]) => lines.map((line) => `${plain(line)}\n`).join('');

/** Writes to stdout as it is. Resolves once that is taken, with false if the reader has gone. */
export const write = (text: string): Promise<boolean> =>
  new Promise((resolve) => process.stdout.write(text, (error) => resolve(!error)));

/** Lines on stdout, made plain. */
export const print = (...lines: string[]): void => void process.stdout.write(lineEnded(lines));

/** Lines on stderr, made plain. They replace a progress bar, which draws itself again. */
export const warn = (...lines: string[]): void =>
  void process.stderr.write((process.stderr.isTTY ? '\r\x1b[K' : '') + lineEnded(lines));

/** JSON of the same value that is safe to show: `JSON.stringify` alone lets C1 and bidi controls through. */
export const jsonText = (value: unknown, indent?: number): string =>
  JSON.stringify(value, null, indent).replace(UNSAFE, (found) => (found === '\n' ? found : escapeCharacter(found)));

export const printJson = (value: unknown): void => void process.stdout.write(`${jsonText(value, 2)}\n`);

/** `1 claim`, `1,200 claims` */
export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
