import { Injectable } from '@nestjs/common';
import { DEFAULT_WORKSPACE, PLATFORM, ReadbackError } from '@readback/contracts';
import { type Draft, draftOf, platformDraft, type Publisher } from '@readback/domain';
import { Database } from '@readback/platform';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Installation } from '../config/installation';
import { readSecretFile, writeSecretFile } from '../config/secret-file';
import { Settings } from '../config/settings';
import { log } from '../telemetry/log';
import { Stream } from '../stream/stream';
import { Keys, newSecret } from './keys';

@Injectable()
export class Workspaces {
  constructor(
    private readonly database: Database,
    private readonly stream: Stream,
    private readonly installation: Installation,
    private readonly settings: Settings,
    private readonly keys: Keys,
  ) {}

  /** Gives the first admin key. The name is recorded in `default`; whoever's genesis comes first gets the workspace. */
  async create(by: Publisher, name: string, key = newSecret()): Promise<string> {
    if (by.workspace !== DEFAULT_WORKSPACE)
      throw new ReadbackError('forbidden', `only an admin of ${DEFAULT_WORKSPACE} creates workspaces`);
    if (await this.exists(name)) throw new ReadbackError('conflict', 'a workspace of this name exists');
    await this.stream.enter(DEFAULT_WORKSPACE, [draftOf(by, { type: 'workspace', name })]);
    // Once the genesis is queued the name is spent, so its key is handed over even if the ledger is behind.
    const fates = await this.stream.append(name, this.opening(name, key));
    for (const fate of fates ?? []) if ('code' in fate) throw new ReadbackError(fate.code, fate.message);
    return key;
  }

  /** Opens `default` on the first start. Gives its admin key if that was generated just now. */
  async openDefault(): Promise<string | undefined> {
    if (await this.exists(DEFAULT_WORKSPACE)) return undefined;
    const given = this.settings.env.READBACK_ADMIN_KEY?.trim();
    if (given && !/^[!-~]+$/.test(given)) throw new Error('READBACK_ADMIN_KEY must be printable ASCII without spaces');
    const file = join(this.settings.dataDir, 'admin.key');
    const key = given || ((await readSecretFile(file)) ?? (await writeSecretFile(file, newSecret())));
    const open = () => this.stream.append(DEFAULT_WORKSPACE, this.opening(DEFAULT_WORKSPACE, key));
    let fates = await open();
    if (given) return undefined;
    for (; !fates; fates = await open()) log.warn('waiting for a projector, to learn whether the generated key stands');
    if (!fates.some((fate) => 'code' in fate)) return key;
    // Another process opened it first, with another key.
    await rm(file, { force: true });
    return undefined;
  }

  /** The admin key of a workspace that the server itself sets up, kept in the data folder as `<name>.key`. */
  async provision(name: string): Promise<string> {
    const file = join(this.settings.dataDir, `${name}.key`);
    const known = await readSecretFile(file);
    if (known !== undefined && (await this.exists(name))) return known;
    if (await this.exists(name)) throw new Error(`the workspace ${name} exists, but its key is not in ${file}`);
    return this.create(
      { workspace: DEFAULT_WORKSPACE, ...PLATFORM },
      name,
      known ?? (await writeSecretFile(file, newSecret())),
    );
  }

  private opening(workspace: string, key: string): Draft[] {
    const genesis = platformDraft(workspace, { type: 'genesis', installation: this.installation.id, workspace });
    return [genesis, this.keys.draft({ workspace, ...PLATFORM }, 'admin', 'admin', key).draft];
  }

  private async exists(name: string): Promise<boolean> {
    return (await this.database.query('select from workspaces where name = $1', [name])).length > 0;
  }
}
