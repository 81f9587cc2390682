import { parseConfig } from './config-file';

const headersOf = (headers) =>
  parseConfig({ capabilities: { a: { method: 'api', url: 'http://127.0.0.1/{entity}', headers } } }).capabilities.a
    .headers;

it('drops the line feed that ends a token from a file, and spells numbers', () => {
  expect(headersOf({ Authorization: 'Bearer abc\n', 'x-version': 2 })).toEqual({
    Authorization: 'Bearer abc',
    'x-version': '2',
  });
});

it.each([
  { token: 'hunter2\nmore: 1' },
  { token: 'hunter2€' },
  { token: 2 ** 60 },
  { token: null },
  { token: { hunter2: 1 } },
  { 'a token': 'hunter2' },
  { 'Transfer-Encoding': 'hunter2' },
])('refuses the headers %j, which could not be sent as they were meant', (headers) => {
  expect(() => headersOf(headers)).toThrow(/^capabilities\.a\.headers\.(?!.*hunter2)/);
});
