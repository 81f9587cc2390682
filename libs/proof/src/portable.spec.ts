import { build } from 'esbuild';
import { runInNewContext } from 'node:vm';
import { claims, logOf } from './testing/log';

test("the library's browser build verifies with nothing but the web's globals", async () => {
  const { outputFiles } = await build({
    entryPoints: ['libs/proof/src/index.ts'],
    bundle: true,
    platform: 'browser',
    globalName: 'proof',
    write: false,
  });
  const { receipt, key } = logOf(claims(5));
  const seqOf = (given) =>
    runInNewContext(`${outputFiles[0].text}; proof.verifyReceipt(${JSON.stringify(given)}, key).entry.seq`, {
      key,
      atob,
      btoa,
      TextEncoder,
    });
  expect(seqOf(receipt(3))).toBe(3);
  expect(() => seqOf({ ...receipt(3), entry: receipt(2).entry })).toThrow('not the one that the leaf names');
});
