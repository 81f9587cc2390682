import type { Claim } from '@readback/contracts';
import { XMLBuilder } from 'fast-xml-parser';
import { briefOf, findingCodes } from '../claims/describe-claim';
import { clipped } from '../output/table';
import { escapeCharacter, plain } from '../output/terminal';

const SHORT_ID = 12;

/** XML 1.0 cannot hold most controls, half a surrogate pair, U+FFFE or U+FFFF, not even as references. */
const xmlSafe = (text: string) => plain(text).replace(/[\ufffe\uffff]/g, escapeCharacter);

interface TestCase {
  '@classname': string;
  '@name': string;
  failure?: object;
  skipped?: object;
}

const countsOf = (cases: TestCase[]) => ({
  '@tests': cases.length,
  '@failures': cases.filter((test) => test.failure).length,
  '@errors': 0,
  '@skipped': cases.filter((test) => test.skipped).length,
});

/** A suite for each control and a case for each claim. One that neither fails nor is supported is skipped. */
export class JunitReport {
  private readonly suites = new Map<string, TestCase[]>();

  add(claim: Claim, fails: boolean): void {
    const suite = xmlSafe(claim.control?.id ?? '(no control)');
    // CI servers merge cases of one name, and agents repeat themselves.
    const name = `${claim.run ? `${claim.run}: ` : ''}${clipped(claim.summary)} [${claim.id.slice(0, SHORT_ID)}]`;
    const test: TestCase = { '@classname': suite, '@name': xmlSafe(name) };
    const message = [claim.status, ...findingCodes(claim)].join(', ');
    if (fails) {
      test.failure = { '@type': claim.status, '@message': message, '#text': briefOf(claim).map(xmlSafe).join('\n') };
    } else if (claim.status !== 'supported') {
      test.skipped = { '@message': message };
    }
    if (!this.suites.has(suite)) this.suites.set(suite, []);
    this.suites.get(suite)!.push(test);
  }

  toXml(): string {
    const builder = new XMLBuilder({
      ignoreAttributes: false,
      attributeNamePrefix: '@',
      format: true,
      suppressEmptyNode: true,
      suppressBooleanAttributes: false,
    });
    return builder.build({
      '?xml': { '@version': '1.0', '@encoding': 'UTF-8' },
      testsuites: {
        '@name': 'readback',
        ...countsOf([...this.suites.values()].flat()),
        testsuite: [...this.suites].map(([name, testcase]) => ({ '@name': name, ...countsOf(testcase), testcase })),
      },
    });
  }
}
