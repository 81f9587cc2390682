export const code = (text: unknown): string => `\`${typeof text === 'string' ? text : JSON.stringify(text)}\``;

export const codes = (all: readonly unknown[]): string => all.map(code).join(', ');

export const table = (head: string[], rows: string[][]): string =>
  rows.length === 0
    ? ''
    : [head, head.map(() => '-'), ...rows]
        .map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
        .join('\n');

/** A generated page. Empty blocks are left out. */
export const page = (title: string, source: string, blocks: string[]): string =>
  [`<!-- Generated from ${source} by "npm run docs". -->`, `# ${title}`, ...blocks].filter(Boolean).join('\n\n');
