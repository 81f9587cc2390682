import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { JunitReport } from './junit';

const claim = (status, summary, control) => ({
  id: 'ab'.repeat(32),
  status,
  summary,
  control: control && { id: control },
  findings: [],
  missing: [],
  superseded_by: [],
});

test("users' text cannot break the XML, and the counts are those of the cases", () => {
  const report = new JunitReport();
  report.add(claim('contradicted', '</failure>]]>&amp;"\'\0\x1b\ud800\uffff', '<"c">'), true);
  report.add(claim('supported', 'fine', '<"c">'), false);
  report.add(claim('unchecked', 'who knows'), false);
  const xml = report.toXml();

  expect(XMLValidator.validate(xml)).toBe(true);
  expect(xml).toMatch(/^[\n -~]*$/);
  const shown = '</failure>]]>&amp;"\'\\u0000\\u001b\\ud800\\uffff';
  expect(new XMLParser({ ignoreAttributes: false, attributeNamePrefix: '' }).parse(xml).testsuites).toMatchObject({
    tests: '3',
    failures: '1',
    skipped: '1',
    testsuite: [
      {
        name: '<"c">',
        tests: '2',
        testcase: [{ name: `${shown} [abababababab]`, failure: { '#text': expect.stringContaining(shown) } }, {}],
      },
      { name: '(no control)', testcase: { skipped: { message: 'unchecked' } } },
    ],
  });
});
