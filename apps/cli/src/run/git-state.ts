import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

/** The commit of the working folder, and whether a file differs from it or is new. Nothing outside a repository. */
export async function gitState(): Promise<{ commit?: string; dirty?: boolean }> {
  const status = ['--no-optional-locks', 'status', '--porcelain=v2', '--branch', '--untracked-files=normal'];
  const answer = await promisify(execFile)('git', status, { maxBuffer: Infinity }).catch(() => undefined);
  if (!answer) return {};
  return { commit: /^# branch\.oid ([0-9a-f]+)$/m.exec(answer.stdout)?.[1], dirty: /^[^#\n]/m.test(answer.stdout) };
}
