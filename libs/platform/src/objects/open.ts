import { join } from 'node:path';
import { FolderBackend } from './folder';
import { s3SettingsOf } from './s3-settings';
import { ObjectStore } from './store';

/** S3 if the environment names a bucket, else `<dataDir>/objects`. It touches neither: call `check` at start-up. */
export async function openObjectStore(env: NodeJS.ProcessEnv, dataDir: string): Promise<ObjectStore> {
  const settings = s3SettingsOf(env);
  if (!settings) return new ObjectStore(new FolderBackend(join(dataDir, 'objects')));
  const { S3Backend } = await import('./s3');
  return new ObjectStore(new S3Backend(settings));
}
