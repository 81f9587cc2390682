import { instantOf, isoTime, type ItemInput, messageOf, ReadbackError } from '@readback/contracts';
import { canonical, sha256 } from '@readback/proof';
import { XMLParser, XMLValidator } from 'fast-xml-parser';

/** An element: its attributes under `@`, and its children by name. One with neither is a string. */
type Element = string | { '@'?: Record<string, string>; [child: string]: unknown };

export interface JunitReport {
  passed: number;
  failed: number;
  errors: number;
  skipped: number;
  /** The tests that failed or erred. */
  failing: string[];
  /** The most failures and errors that the report's own totals admit to. */
  declaredFailing: number;
  /** When the last suite ended, if the report says so with a time zone. */
  endedAt?: number;
  digest: string;
}

const FAILING_LISTED = 100;
const NAME_LENGTH = 1_000;

// Entities stay unexpanded, so no declaration can make a small report large or name a file.
const parser = new XMLParser({
  ignoreAttributes: false,
  attributesGroupName: '@',
  attributeNamePrefix: '',
  processEntities: false,
  parseTagValue: false,
  ignoreDeclaration: true,
  ignorePiTags: true,
  removeNSPrefix: true,
});

const children = (element: Element, name: string): Element[] =>
  typeof element === 'string' ? [] : ([element[name] ?? []].flat() as Element[]);
const attributes = (element: Element) => (typeof element === 'string' ? undefined : element['@']) ?? {};
const suitesIn = (element: Element) => [...children(element, 'testsuites'), ...children(element, 'testsuite')];

const ESCAPES: Record<string, string> = { lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" };
const unescaped = (text: string): string =>
  text.replace(/&(?:(lt|gt|amp|quot|apos)|#(\d{1,6}|x[\da-fA-F]{1,5}));/g, (_, name?: string, code?: string) =>
    name ? ESCAPES[name]! : String.fromCodePoint(Number(`0${code}`)),
  );

function outcomeOf(test: Element): 'passed' | 'failed' | 'errors' | 'skipped' {
  const status = attributes(test).status?.toLowerCase() ?? '';
  if (children(test, 'error').length > 0 || status === 'error') return 'errors';
  if (children(test, 'failure').length > 0 || /^fail(ed|ure)?$/.test(status)) return 'failed';
  return children(test, 'skipped').length > 0 || /^(notrun|disabled|skipped)$/.test(status) ? 'skipped' : 'passed';
}

/** A log in a comment or CDATA section may hold any markup. */
const QUOTED_OR_DOCTYPE = /<!--.*?(?:-->|$)|<!\[CDATA\[.*?(?:\]\]>|$)|<\?.*?(?:\?>|$)|(<!DOCTYPE)/gs;
const hasDoctype = (xml: string): boolean => [...xml.matchAll(QUOTED_OR_DOCTYPE)].some((found) => found[1]);

function parse(xml: string): Element {
  const refuse = (cause: string) => new ReadbackError('invalid_request', `not a JUnit report: ${cause}`);
  // Unexpanded, an entity that stands for a <failure> would read as a pass.
  if (hasDoctype(xml)) throw refuse('it has a DOCTYPE, which is not allowed');
  const checked = XMLValidator.validate(xml);
  if (checked !== true) throw refuse(`line ${checked.err.line}: ${checked.err.msg}`);
  let document: Element;
  try {
    document = parser.parse(xml) as Element;
  } catch (error) {
    throw refuse(messageOf(error));
  }
  if (suitesIn(document).length === 0) throw refuse('its root is neither <testsuites> nor <testsuite>');
  return document;
}

/** Counts the test cases themselves, since a report's totals can be absent or wrong. Throws a ReadbackError. */
export function readJunit(xml: string): JunitReport {
  const document = parse(xml);
  const digest = sha256(canonical(document));
  const report: JunitReport = { passed: 0, failed: 0, errors: 0, skipped: 0, failing: [], declaredFailing: 0, digest };
  const count = (element: Element, outcome: ReturnType<typeof outcomeOf>) => {
    report[outcome]++;
    if (outcome === 'passed' || outcome === 'skipped') return;
    const { classname, name } = attributes(element);
    report.failing.push(unescaped([...new Set([classname, name])].filter(Boolean).join(' ')).slice(0, NAME_LENGTH));
  };
  const visit = (suite: Element): void => {
    const { failures, errors, timestamp = '', time } = attributes(suite);
    report.declaredFailing = Math.max(report.declaredFailing, (Number(failures) || 0) + (Number(errors) || 0));
    const ended = instantOf(timestamp.replace(/ (UTC|GMT)$/, 'Z')) + (Number(time) || 0) * 1000;
    if (!Number.isNaN(new Date(ended).getTime())) report.endedAt = Math.max(report.endedAt ?? ended, ended);
    // A suite that broke outside any test.
    if (children(suite, 'error').length + children(suite, 'failure').length > 0) count(suite, 'errors');
    visitWithin(suite);
  };
  // Subtests may be written inside their parent's case.
  const visitWithin = (parent: Element): void => {
    for (const test of children(parent, 'testcase')) {
      count(test, outcomeOf(test));
      visitWithin(test);
    }
    suitesIn(parent).forEach(visit);
  };
  suitesIn(document).forEach(visit);
  return report;
}

export interface JunitOptions {
  run: string;
  agent?: string;
  /** When the tests ended. It overrides the reports' own times. */
  at?: string;
  /** The time to use if a report has none, such as when its file was written. */
  writtenAt: string;
}

/**
 * The reports of one test run as an action `junit` and its result. It is `ok` only if a test passed and none failed or
 * erred; `ok` is left out if a report's totals admit to a failure that none of its cases shows.
 */
export function junitItems(reports: JunitReport[], options: JunitOptions): [ItemInput<'action'>, ItemInput<'result'>] {
  const { run, agent, at, writtenAt } = options;
  const distinct = [...new Map(reports.map((report) => [report.digest, report])).values()];
  distinct.sort((a, b) => (a.digest < b.digest ? -1 : 1));
  const total = (key: 'passed' | 'failed' | 'errors' | 'skipped' | 'declaredFailing') =>
    distinct.reduce((sum, report) => sum + report[key], 0);
  const [passed, failed, errors, skipped] = [total('passed'), total('failed'), total('errors'), total('skipped')];
  const failing = distinct.flatMap((report) => report.failing).slice(0, FAILING_LISTED);
  const ok = passed > 0 && failed + errors === 0 && (total('declaredFailing') === 0 || undefined);

  const ended = distinct.reduce((latest, report) => Math.max(latest, report.endedAt ?? NaN), 0);
  const identity = sha256(canonical({ reports: distinct.map((report) => report.digest), run, agent, at }));
  const call_id = `junit-${identity.slice(0, 24)}`;
  // The key makes a second import a duplicate even if the file's time has changed since.
  const common = (part: string) => ({
    run,
    agent,
    call_id,
    source_type: 'ci' as const,
    event_ts: at ?? (ended ? isoTime(ended) : writtenAt),
    idempotency_key: `${call_id}:${part}`,
  });
  const output = { tests: passed + failed + errors + skipped, passed, failed, errors, skipped, failing };
  return [
    { type: 'action', ...common('action'), name: 'junit', arguments: { reports: distinct.length } },
    { type: 'result', ...common('result'), ok, output },
  ];
}
