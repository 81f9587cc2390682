import fc from 'fast-check';
import { clipped, table } from './table';
import { jsonText, plain } from './terminal';

test('escapes, line breaks and bidi controls are spelt out, and other text is left alone', () => {
  expect(plain('a\x1b[2J\x9b\r\n\u202e\u2066\ud800 é👩‍💻שלום')).toBe(
    'a\\u001b[2J\\u009b\\r\\n\\u202e\\u2066\\ud800 é👩‍💻שלום',
  );
});

test('JSON holds no control, and the same value', () => {
  const unit = fc.constantFrom('\x1b', '\x7f', '\x9b', '\u202e', '\u2028', '\ud800', '\\', '"', '\n', 'u');
  const holds = (text) => {
    expect(JSON.parse(jsonText({ text }, 2))).toEqual({ text });
    expect(jsonText({ text })).toMatch(/^[ -~]*$/);
  };
  fc.assert(fc.property(fc.string({ unit }), holds), { seed: 1 });
});

test('a table aligns wide characters and numbers, one line a row', () => {
  const rows = [
    ['日本', 7, undefined],
    ['a\nb', 1200, 'x'],
  ];
  expect(table(['name', 'n', 'note'], rows)).toBe('NAME  N     NOTE\n日本     7  -\na\\nb  1200  x\n');
});

test('clipping cuts between characters', () => {
  expect(clipped('😀'.repeat(60))).toBe('😀'.repeat(60));
  expect(clipped('😀'.repeat(61))).toBe(`${'😀'.repeat(59)}…`);
});
