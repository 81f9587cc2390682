import { jest } from '@jest/globals';
import { PassThrough } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { Metrics } from '../telemetry/metrics';
import { Admission, Ticket, tickets } from './admission';
import { readBytes } from './body';

const KIB = 1024;
const admission = new Admission(new Metrics());

function receiving(headers = {}) {
  const [request, ticket] = [{ headers, raw: new PassThrough() }, new Ticket(admission, 'w', 'w')];
  tickets.set(request, ticket);
  const outcome = readBytes({ request }).catch((error) => error.code);
  return { raw: request.raw, outcome: outcome.finally(() => ticket.close()) };
}

afterEach(() => {
  jest.useRealTimers();
  expect([admission.held.taken, admission.work.taken]).toEqual([0, 0]);
});

test.each([
  [1, 'too_slow'],
  [40, 60 * 40 * KIB],
])('a body that comes at %d KiB a second for a minute gives %s', async (rate, expected) => {
  jest.useFakeTimers({ doNotFake: ['nextTick', 'setImmediate'] });
  const { raw, outcome } = receiving();
  for (let second = 0; second < 60; second++) {
    raw.write(Buffer.alloc(rate * KIB));
    await setImmediate();
    jest.advanceTimersByTime(1000);
  }
  raw.end();
  expect(await outcome.then((body) => (typeof body === 'string' ? body : body.length))).toBe(expected);
});

test('a body of no announced length arrives whole, however much it inflates', async () => {
  const text = Array.from({ length: 100 }, (_, at) => `${at}`.repeat(5000)).join();
  const { raw, outcome } = receiving({ 'content-encoding': 'gzip' });
  for (const byte of gzipSync(text)) raw.write(Buffer.of(byte));
  raw.end();
  expect(String(await outcome) === text).toBe(true);
});
