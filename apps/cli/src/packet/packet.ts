import type { Json, TemplateSummary } from '@readback/contracts';
import { connect } from '../connect';
import { EXIT } from '../exit';
import { type JsonOption, type ListOptions, queryOf } from '../options';
import { printList } from '../output/listing';
import { printTable } from '../output/table';
import { counted, print, printJson, warn } from '../output/terminal';
import { amount, changeOf, printPacket } from './describe-packet';

export type MeasureOptions = JsonOption & { dataCutoff?: string };
export type ExploreOptions = JsonOption & { source?: string };

const cellOf = (value: Json) =>
  typeof value === 'string' || typeof value === 'number' ? value : JSON.stringify(value);

/** The server gives each text its parameter's type. */
function parametersOf(words: string[]): Record<string, string> {
  const parameters = new Map<string, string>();
  for (const word of words) {
    const [, name, value] = /^([^=]+)=(.*)$/s.exec(word) ?? [];
    if (name === undefined) throw new Error(`a parameter is written name=value, not ${word}`);
    if (parameters.has(name)) throw new Error(`the parameter ${name} is given twice`);
    parameters.set(name, value!);
  }
  return Object.fromEntries(parameters);
}

export async function measure(template: string, words: string[], { json, ...options }: MeasureOptions): Promise<void> {
  const parameters = parametersOf(words);
  (json ? printJson : printPacket)(
    await connect().packets.measure({ template, parameters, ...queryOf<object>(options) }),
  );
}

export async function show(id: string, { json }: JsonOption): Promise<void> {
  (json ? printJson : printPacket)(await connect().packets.get(id));
}

export async function listTemplates({ json }: JsonOption): Promise<void> {
  const items: TemplateSummary[] = [];
  for await (const template of connect().packets.templates()) items.push(template);
  if (json) return printJson({ items });
  printTable(
    ['template', 'version', 'metric', 'unit', 'parameters'],
    items.map(({ id, version, metric, parameters }) => [
      id,
      version,
      metric.id,
      metric.unit,
      Object.entries(parameters)
        .map(
          ([name, it]) =>
            `${name}${it.optional || it.default !== undefined ? '?' : ''}: ${it.enum?.join('|') ?? it.type}`,
        )
        .join(', '),
    ]),
  );
}

export function listPackets(options: ListOptions): Promise<void> {
  const { packets } = connect();
  return printList((query) => packets.list(query), options, {
    noun: 'packets',
    head: ['as of', 'template', 'current', 'baseline', 'change', 'gaps', 'id'],
    row: ({ as_of, query, observation, known_gaps, id }) => [
      as_of,
      query.id,
      amount(observation.current_value, observation.unit),
      amount(observation.baseline_value, observation.unit),
      changeOf(observation),
      known_gaps.length,
      id,
    ],
  });
}

export async function rerun(id: string, { json }: JsonOption): Promise<void> {
  const answer = await connect().packets.rerun(id);
  if (!answer.reproduced) process.exitCode = EXIT.negative;
  if (json) return printJson(answer);
  if (answer.reproduced) return print(`Reproduced. Recorded as ${answer.id}`);
  print(`Not reproduced: ${counted(answer.difference_count, 'difference')}. Recorded as ${answer.id}`);
  printTable(
    ['figure', 'original', 'rerun'],
    answer.differences.map(({ path, original, rerun }) => [path, cellOf(original), cellOf(rerun)]),
  );
}

export async function explore(sql: string, { json, ...options }: ExploreOptions): Promise<void> {
  const answer = await connect().packets.explore({ sql, ...queryOf<object>(options) });
  if (json) return printJson(answer);
  const { columns, rows } = answer;
  printTable(
    columns,
    rows.map((row) => columns.map((column) => cellOf(row[column]!))),
  );
  warn(`Exploratory: ${counted(rows.length, 'row')}, which no claim can rest on.`);
}
