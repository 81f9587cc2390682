import { mkdir, rm, statfs, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { runTool } from '../../stack/kafka-jars';
import type { Site } from '../../stack/service';
import type { Fault } from './fault';

/** Only what is used takes memory. */
const ROOMY = 'size=2g';
const BALLAST_BYTES = 64 * 2 ** 20;

/** A new folder. If it is to be filled, it is a tmpfs of its own, which takes root: the machine's disk never fills. */
export async function openDisk(site: Site, name: string, fillable: boolean) {
  const folder = join(site.folder, name);
  const mount = (...args: string[]) => runTool(site.folder, 'mount', [...args, folder]);
  await mkdir(folder);
  if (fillable) {
    await mount('-t', 'tmpfs', '-o', ROOMY, 'tmpfs').catch((cause: unknown) => {
      throw new Error('Could not mount a tmpfs. Run as root, or leave "disk" out of --faults.', { cause });
    });
    site.onStop(() => runTool(site.folder, 'umount', ['--lazy', folder]));
  }
  const fault = (target: string): Fault => ({
    kind: 'disk',
    target,
    async inject() {
      const { blocks, bfree, bsize } = await statfs(folder);
      await mount('-o', `remount,size=${(blocks - bfree) * bsize + BALLAST_BYTES / 2}`);
      const ballast = join(folder, 'ballast');
      const failure = await writeFile(ballast, Buffer.alloc(BALLAST_BYTES)).catch((error: unknown) => error);
      if ((failure as NodeJS.ErrnoException | undefined)?.code !== 'ENOSPC') throw new Error(`${folder} did not fill`);
      return () => Promise.all([rm(ballast), mount('-o', `remount,${ROOMY}`)]);
    },
  });
  return { folder, fault };
}
