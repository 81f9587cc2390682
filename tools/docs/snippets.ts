import { readFileSync } from 'node:fs';

const INCLUDE = /(<!-- include: ([^\s#]+)(?:#(\S+))? -->\s+```\w+\n)[^]*?(?=^```$)/gm;
const MARKER = /^ *(?:#|\/\/ #)(?:end)?region\b.*\n/gm;

function regionOf(file: string, name: string | undefined): string {
  const text = readFileSync(file, 'utf8');
  if (name === undefined) return text;
  const parts = [...text.matchAll(new RegExp(`#region ${name}\\n([^]*?)^.*#endregion`, 'gm'))];
  if (parts.length === 0) throw new Error(`${file} has no region ${name}`);
  return parts.map(([, part]) => part).join('');
}

/**
 * Fills each code block that follows `<!-- include: FILE -->` with that file. `FILE#NAME` takes only what stands between
 * comments `#region NAME` and `#endregion`.
 */
export const withSnippets = (markdown: string): string =>
  markdown.replace(
    INCLUDE,
    (_, opening: string, file: string, region?: string) => opening + regionOf(file, region).replace(MARKER, ''),
  );
