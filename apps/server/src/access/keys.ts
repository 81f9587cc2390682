import { Injectable } from '@nestjs/common';
import { isoTime, type Key, type Page, ReadbackError, type Role } from '@readback/contracts';
import { type Draft, draftOf, obtain, type Publisher } from '@readback/domain';
import { Database } from '@readback/platform';
import { randomBytes } from 'node:crypto';
import pLimit, { type LimitFunction } from 'p-limit';
import { Installation } from '../config/installation';
import type { Projection } from '../projector/projection';
import { Projector } from '../projector/projector';
import { plain } from '../schema/keys';
import { Stream } from '../stream/stream';
import { type Moment, pageOfRows } from '../views/moment';
import { Authenticator, keyHash } from './authenticator';

interface KeyRow {
  id: string;
  name: string;
  role: Role;
  seq: number;
  created_at: number;
  revoked_at: number | null;
}

export const newSecret = (): string => `rb_${randomBytes(32).toString('base64url')}`;

const toKey = ({ id, name, role, created_at, revoked_at }: KeyRow): Key => ({
  id,
  name,
  role,
  created_at: isoTime(created_at),
  revoked_at: revoked_at === null ? undefined : isoTime(revoked_at),
});

const projectKeys: Projection = async (transaction, { ws, entries }) => {
  for (const { event, seq, recordedAt } of entries) {
    if (event.type === 'key') {
      await transaction.query(
        'insert into keys (hash, ws, id, name, role, seq, created_at) values ($1, $2, $3, $4, $5, $6, $7) on conflict do nothing',
        [event.hash, ws, event.key_id, event.name, event.role, seq, recordedAt],
      );
    } else if (event.type === 'key_revocation') {
      const text =
        'update keys set revoked_seq = $3, revoked_at = $4 where ws = $1 and id = $2 and revoked_seq is null';
      await transaction.query(text, [ws, event.key_id, seq, recordedAt]);
    }
  }
};

@Injectable()
export class Keys {
  private readonly revoking = new Map<string, LimitFunction>();

  constructor(
    private readonly database: Database,
    private readonly stream: Stream,
    private readonly installation: Installation,
    private readonly authenticator: Authenticator,
    projector: Projector,
  ) {
    projector.add(projectKeys);
  }

  draft(by: Publisher, name: string, role: Role, secret: string): { id: string; draft: Draft } {
    const hash = keyHash(this.installation, secret);
    const id = `key_${hash.slice(0, 16)}`;
    return { id, draft: draftOf(by, { type: 'key', key_id: id, name, role, hash }) };
  }

  async create(by: Publisher, name: string, role: Role) {
    const key = newSecret();
    const { id, draft } = this.draft(by, name, role, key);
    await this.stream.enter(by.workspace, [draft]);
    return { id, key, name, role };
  }

  async list(moment: Moment, limit: number): Promise<Page<Key>> {
    const rows = await this.database.query<KeyRow>(
      `select id, name, role, seq, created_at, case when revoked_seq <= $2 then revoked_at end as revoked_at
       from keys where ws = $1 and seq <= $2 and seq > $3 order by seq limit $4`,
      [moment.ws, moment.seq, moment.after?.[0] ?? -1, limit + 1],
    );
    return pageOfRows(moment, rows, limit, ({ seq }) => seq, toKey);
  }

  /** One at a time in a workspace, so that two admins who revoke each other leave one. */
  revoke(by: Publisher, id: string): Promise<Key> {
    return obtain(this.revoking, by.workspace, () => pLimit(1))(() => this.revokeNow(by, id));
  }

  private async revokeNow(by: Publisher, id: string): Promise<Key> {
    const key = await this.find(by.workspace, id);
    if (key.revoked_at !== null) return toKey(key);
    if (key.role === 'admin' && key.admins === 1) {
      throw new ReadbackError('conflict', "this is the workspace's last admin key: create another before revoking it");
    }
    await this.stream.enter(by.workspace, [draftOf(by, { type: 'key_revocation', key_id: id })]);
    this.authenticator.forget(by.workspace);
    return toKey(await this.find(by.workspace, id));
  }

  private async find(workspace: string, id: string): Promise<KeyRow & { admins: number }> {
    const [key] = await this.database.query<KeyRow & { admins: number }>(
      `select k.*, (select count(*) from keys where ws = k.ws and role = 'admin' and revoked_seq is null) as admins
       from keys k join workspaces w on w.id = k.ws where w.name = $1 and k.id = $2`,
      [workspace, plain(id)],
    );
    if (!key) throw new ReadbackError('not_found', 'no key of this workspace has this id');
    return key;
  }
}
