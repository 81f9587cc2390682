import type { Fault, MetricDefinition, SegmentDefinition, TemplateDefinition } from '@readback/contracts';
import { IMPLICIT, valueSchema } from './parameters';
import { aggregateFields, namesIn, type Pinned, planOf } from './plan';
import { cutoffFaults, repeatFaults, samples } from './sql/cutoff';
import { Refusal } from './sql/refusal';
import { readExpression, readSelect, type Statement } from './sql/statement';

const at = (path: Fault['path'], ...messages: (string | false | undefined)[]): Fault[] =>
  messages.flatMap((message) => (message ? [{ path, message }] : []));

async function sqlFaults(
  path: Fault['path'],
  reading: Promise<Statement>,
  check: (statement: Statement) => (string | false)[] = () => [],
): Promise<Fault[]> {
  try {
    const statement = await reading;
    return at(path, ...repeatFaults(statement), ...check(statement));
  } catch (error) {
    if (error instanceof Refusal) return at(path, error.text);
    throw error;
  }
}

export async function metricFaults(metric: MetricDefinition): Promise<Fault[]> {
  const faults = await sqlFaults(['rows'], readSelect(metric.rows), (rows) => [
    ...cutoffFaults(rows, metric),
    !metric.sampling && samples(rows) && 'has a LIMIT or TABLESAMPLE, so the metric must state its sampling',
    !metric.time &&
      !(rows.names.includes('window_start') && rows.names.includes('window_end')) &&
      'must use :window_start and :window_end, unless the metric names its time column',
  ]);
  for (const field of aggregateFields(metric))
    faults.push(...(await sqlFaults([field], readExpression(metric[field]!))));
  return faults;
}

export const segmentFaults = ({ by }: SegmentDefinition): Promise<Fault[]> => sqlFaults(['by'], readExpression(by));

function isTimeZone(timeZone: string): boolean {
  try {
    // PostgreSQL reads the sign of a bare offset the other way round.
    return /^[a-z]/i.test(new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone);
  } catch {
    return false;
  }
}

const parameterFaults = ({ parameters }: TemplateDefinition): Fault[] =>
  Object.entries(parameters).flatMap(([name, parameter]) => {
    const wrong = (value: unknown) => valueSchema(parameter).safeParse(value).error?.issues[0]!.message;
    const path = ['parameters', name];
    return [
      ...at(
        path,
        (!/^[a-z]\w*$/i.test(name) || name in Object.prototype) && 'must be a name of letters, digits and underscores',
        name === 'cutoff' && 'is set by Readback',
        name.startsWith('window_') &&
          IMPLICIT.includes(name) &&
          (parameter.type !== 'timestamp' || parameter.optional) &&
          'must be a timestamp that is not optional',
      ),
      ...at([...path, 'enum'], parameter.enum?.map(wrong).find(Boolean)),
      ...at([...path, 'default'], parameter.default !== undefined && wrong(parameter.default)),
    ];
  });

/** What is wrong with a template among the metrics and segments that it names, each of which is sound by itself. */
export async function templateFaults(pinned: Pinned): Promise<Fault[]> {
  const template = pinned.template.definition;
  const [metric, ...counterchecks] = pinned.metrics.map(({ definition }) => definition);
  const faults = [
    ...parameterFaults(template),
    ...at(['time_zone'], !isTimeZone(template.time_zone) && 'must be a time zone such as Europe/Paris'),
    ...counterchecks.flatMap(({ source }, index) =>
      at(
        ['counterchecks', index, 'metric'],
        source !== metric!.source && `reads ${source}, but a packet is one snapshot of ${metric!.source}`,
      ),
    ),
  ];
  for (const field of ['watermarks', 'drilldown'] as const) {
    const query = template[field]?.query;
    if (query)
      faults.push(...(await sqlFaults([field, 'query'], readSelect(query), (it) => cutoffFaults(it, metric!))));
  }
  if (faults.length > 0) return faults;

  const { metrics, segments, watermarks, drilldown } = await planOf(pinned);
  const uses: [Fault['path'], string[]][] = [
    ...metrics.map((plan, index): [Fault['path'], string[]] => [
      index === 0 ? ['metric'] : ['counterchecks', index - 1, 'metric'],
      namesIn(plan),
    ]),
    ...segments.map(({ by }, index): [Fault['path'], string[]] => [['segments', index], by.names]),
    [['watermarks', 'query'], watermarks?.names ?? []],
    [['drilldown', 'query'], drilldown?.names ?? []],
  ];
  const declared = Object.keys(template.parameters).filter((name) => !IMPLICIT.includes(name));
  const undeclared = (names: string[]) =>
    [...new Set(names)].filter((name) => ![...IMPLICIT, ...declared].includes(name));
  return [
    ...uses.flatMap(([path, names]) =>
      at(path, ...undeclared(names).map((name) => `uses :${name}, which is not among the template's parameters`)),
    ),
    ...declared.flatMap((name) =>
      at(['parameters', name], !uses.some(([, names]) => names.includes(name)) && 'is used by no query'),
    ),
  ];
}
