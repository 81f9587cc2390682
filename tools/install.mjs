// Installs the dependencies unless node_modules already holds what the lock file names.
import { execSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const packagesOf = (lock) => (existsSync(lock) ? JSON.parse(readFileSync(lock, 'utf8')).packages : {});
const installed = packagesOf('node_modules/.package-lock.json');
const isInstalled = ([path, { version, optional }]) => path === '' || optional || installed[path]?.version === version;

if (!Object.entries(packagesOf('package-lock.json')).every(isInstalled)) {
  console.error('Installing dependencies...');
  execSync('npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error', { stdio: ['ignore', 2, 2] });
}
