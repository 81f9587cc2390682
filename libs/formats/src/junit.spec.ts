import { junitItems, readJunit } from './junit';

const OPTIONS = { run: 'pr-1', writtenAt: '2026-01-01T00:00:00.000Z' };
const resultOf = (...reports) => junitItems(reports.map(readJunit), OPTIONS)[1];
const suite = (body, attributes = '') => `<testsuite name="s" ${attributes}>${body}</testsuite>`;
const PASS = '<testcase name="a"/>';
const FAIL = '<testcase classname="c" name="a &lt; &#98;"><failure/></testcase>';

test.each([
  ['passing tests', suite(PASS + PASS), true],
  ['a pass on a second try', suite('<testcase name="a"><flakyFailure/></testcase>'), true],
  ['a failure that the totals deny', `<testsuites failures="0">${suite(suite(PASS + FAIL))}</testsuites>`, false],
  ['a failure in a subtest', suite(`<testcase name="p">${FAIL}</testcase>`), false],
  ['an error', suite(`${PASS}<testcase name="b"><error message="x"/></testcase>`), false],
  ['an error outside any test', suite(`${PASS}<error/>`), false],
  ['no tests', '<testsuites tests="5"/>', false],
  ['only skipped tests', suite('<testcase name="a"><skipped/></testcase><testcase name="b" status="notrun"/>'), false],
  ['totals that admit to an error which no case shows', suite(PASS, 'errors="1"'), undefined],
  [
    'markup in a log',
    suite('<testcase name="a"><system-out><![CDATA[<!DOCTYPE html><failure/>]]></system-out></testcase>'),
    true,
  ],
])('%s', (_name, xml, ok) => expect(resultOf(xml).ok).toBe(ok));

test('the reports of one test run are one result, in any order', () => {
  expect(resultOf(suite(FAIL), suite(PASS))).toMatchObject({ ok: false, output: { tests: 2, failing: ['c a < b'] } });
  expect(resultOf(suite(FAIL), suite(PASS))).toEqual(resultOf(suite(PASS), suite(FAIL)));
});

test('line ends do not change a report', () => {
  const xml = suite('\n<testcase name="a"><failure>one\ntwo</failure></testcase>\n');
  expect(resultOf(xml.replaceAll('\n', '\r\n'))).toEqual(resultOf(xml));
});

test('the time is when the suite ended, unless it has no zone', () => {
  const timed = (timestamp) => resultOf(suite(PASS, `timestamp="${timestamp}" time="1.5"`)).event_ts;
  expect(timed('2026-03-01T10:00:00+01:00')).toBe('2026-03-01T09:00:01.500Z');
  expect(timed('2026-03-01T10:00:00')).toBe(OPTIONS.writtenAt);
});

test.each([
  [`<!DOCTYPE t [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]>${suite('&b;')}`, 'DOCTYPE'],
  [`<!-- <testsuite --><!DOCTYPE t [<!ENTITY a "x">]>${suite(PASS)}`, 'DOCTYPE'],
  [`<testsuite>\n${PASS}`, 'line 1'],
  ['<html/>', 'its root is neither'],
])('%j is refused', (xml, cause) => expect(() => readJunit(xml)).toThrow(cause));
