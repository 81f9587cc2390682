import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

test('the checkout example measures the regression, names the gap, and reproduces after the late rows', async () => {
  const { stdout } = await promisify(execFile)(process.execPath, ['tools/run-ts.mjs', 'examples/checkout/main.ts']);
  const [before, after] = stdout.split('# The late rows arrive');

  expect(before).toContain('checkout-conversion: 4.21% to 3.28% (-22.1%) over 142,380 rows');
  expect(before).toMatch(/SEGMENT.*\ndevice +mobile +3\.85% +2\.3% +-40\.\d%/);
  expect(before).toMatch(/order-value +above_baseline.*\npage-load +within_baseline/);
  expect(before.match(/^Gap .*behind/gm)).toEqual(['Gap       eu-west is 90 s behind']);
  expect(before).toMatch(/Status +contradicted[^]*known_gaps.* is false/);

  expect(after).toContain('Reproduced.');
  expect(after).toContain('over 144,000 rows');
  expect(after).toMatch(/Status +supported/);
});
