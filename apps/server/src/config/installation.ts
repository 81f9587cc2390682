import type { Database } from '@readback/platform';
import { createHmac, hkdfSync, randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { readSecretFile, writeSecretFile } from './secret-file';
import type { Settings } from './settings';

const MIN_SECRET_LENGTH = 16;

/** READBACK_SECRET, else the one in the data folder, which only a server with its own database may generate. */
export async function loadSecret({ env, dataDir }: Settings): Promise<string> {
  const file = join(dataDir, 'secret');
  const secret = env.READBACK_SECRET || (await readSecretFile(file));
  if (secret === undefined && !env.DATABASE_URL) return writeSecretFile(file, randomBytes(32).toString('base64url'));
  if (secret === undefined || secret.length < MIN_SECRET_LENGTH) {
    throw new Error(
      `set READBACK_SECRET to at least ${MIN_SECRET_LENGTH} characters, the same in every process: try "openssl rand -base64 32"`,
    );
  }
  return secret;
}

/** The identity of this Readback, and the keys that derive from its secret. */
export class Installation {
  /** Derives from the secret, so it outlives the database, and serves as the secret's fingerprint. */
  readonly id: string;
  private readonly keys = new Map<string, Buffer>();

  constructor(private readonly secret: string) {
    this.id = this.key('installation id').toString('hex', 0, 16);
  }

  /** 32 bytes, for one purpose only. A purpose's spelling is part of the stored format. */
  key(purpose: string): Buffer {
    const key = this.keys.get(purpose) ?? Buffer.from(hkdfSync('sha256', this.secret, 'readback', purpose, 32));
    this.keys.set(purpose, key);
    return key;
  }

  mac(purpose: string, data: string): string {
    return createHmac('sha256', this.key(purpose)).update(data).digest('hex');
  }

  /** Marks an empty database as this installation's, and refuses one that another secret made. */
  async claim(database: Database): Promise<void> {
    await database.query('insert into installation (id) values ($1) on conflict do nothing', [this.id]);
    const [owner] = await database.query<{ id: string }>('select id from installation');
    if (owner?.id !== this.id) throw new Error('READBACK_SECRET is not the secret that this database was made with');
  }
}
