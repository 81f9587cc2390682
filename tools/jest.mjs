// Runs Jest in ESM mode, which needs a Node flag in the runner and in its workers.
import { spawn } from 'node:child_process';

const flags = ['--experimental-vm-modules', '--disable-warning=ExperimentalWarning'];
const jest = spawn(process.execPath, [...flags, 'node_modules/jest/bin/jest.js', ...process.argv.slice(2)], {
  stdio: 'inherit',
});
process.on('SIGTERM', () => jest.kill());
jest.on('exit', (status) => process.exit(status ?? 1));
