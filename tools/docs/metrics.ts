import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { code, codes, page, table } from './markdown';

const DECLARATION = /new (Counter|Gauge|Histogram)(?:<.*?>)?\(\{\s*name: '(readback_\w+)',([^]*?)\bregisters\b/g;

function rowsIn(file: string): string[][] {
  const source = readFileSync(file, 'utf8');
  const rows = [...source.matchAll(DECLARATION)].map(([, kind, name, rest]) => {
    const labels = /labelNames: \[(.*?)\]/.exec(rest!)?.[1]?.match(/\w+/g) ?? [];
    return [code(name), kind!.toLowerCase(), codes(labels), /help: (['"])(.*)\1/.exec(rest!)![2]!];
  });
  if (rows.length !== source.split("name: 'readback_").length - 1)
    throw new Error(`${file}: declare each metric as new Counter({ name, help, labelNames, registers }), or the like`);
  return rows;
}

/** From the source, since no one process has the metrics of every role and stream. */
export const metricsPage = (): string =>
  page('Metrics', "the server's source", [
    "Each process serves those of its roles at `/metrics`, with Node's own. [Operating](../operating.md#watching) tells which to watch.",
    table(['Metric', 'Type', 'Labels', 'Meaning'], globSync('apps/server/src/**/*.ts').flatMap(rowsIn).sort()),
  ]);
