import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findServer } from './connect';

const LOCAL = 'http://127.0.0.1:7410';
const OTHER = 'http://127.0.0.1:7411';
const project = mkdtempSync(join(tmpdir(), 'readback-connect-'));
const below = join(project, 'a', 'b');
mkdirSync(below, { recursive: true });
mkdirSync(join(project, '.readback'));
writeFileSync(join(project, '.readback', 'server.json'), JSON.stringify({ url: LOCAL }));
writeFileSync(join(project, '.readback', 'admin.key'), 'admin');
afterAll(() => rmSync(project, { recursive: true }));

test.each([
  [{}, { url: LOCAL, key: 'admin' }],
  [{ READBACK_DATA: '../../.readback' }, { url: LOCAL, key: 'admin' }],
  [{ READBACK_KEY: 'mine' }, { url: LOCAL, key: 'mine' }],
  [{ READBACK_URL: `${LOCAL}/` }, { url: `${LOCAL}/`, key: 'admin' }],
  [
    { READBACK_URL: OTHER, READBACK_KEY: 'mine' },
    { url: OTHER, key: 'mine' },
  ],
])('%j finds %j', (env, expected) => {
  expect(findServer(env, below)).toEqual(expected);
});

test('the local admin key is not offered to another URL', () => {
  expect(() => findServer({ READBACK_URL: OTHER, READBACK_ADMIN_KEY: 'admin' }, below)).toThrow('set READBACK_KEY');
});

test('a data folder whose server is not running is not replaced by another', () => {
  expect(() => findServer({ READBACK_DATA: below }, below)).toThrow(`no server runs in ${below}`);
});
