import { webUrl } from './web-url';

it.each([
  'javascript:alert(1)',
  ' JaVa\tScript:alert(1)',
  'data:text/html,x',
  'file:///a',
  '//example.com',
  '/v1/keys',
  'not a url',
])('links nowhere for %j', (text) => {
  expect(webUrl(text)).toBeUndefined();
});

it('links to http and https', () => {
  expect(webUrl('HTTPS://Example.com/a b')).toBe('https://example.com/a%20b');
});
