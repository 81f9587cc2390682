import { Injectable } from '@nestjs/common';
import { isoTime, type Key, type Page, ReadbackError, type Role } from '@readback/contracts';
import { type Draft, draftOf, platformDraft, type Publisher } from '@readback/domain';
import { Database } from '@readback/platform';
import { randomBytes } from 'node:crypto';
import { Installation } from '../config/installation';
import type { Caller } from '../http/route';
import type { Projection } from '../projector/projection';
import { Projector } from '../projector/projector';
import { plain } from '../schema/keys';
import { Stream } from '../stream/stream';
import { type Moment, pageOfRows } from '../moments/moment';
import { Authenticator, keyHash } from './authenticator';

interface KeyRow {
  id: string;
  name: string;
  role: Role;
  seq: number;
  created_at: number;
  revoked_at: number | null;
}

/** Of a workspace's keys, in one snapshot. */
interface Standing {
  admins: number;
  revocations: number;
  asker_is_live: boolean;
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

  /**
   * A workspace's revocations are numbered by their idempotency keys. Of those that were decided on the same keys, in
   * whichever processes, sequencing so takes one, and the others are decided again: the last admin key always stays.
   */
  async revoke(by: Caller, id: string, tried = -1): Promise<Key> {
    const { workspace, publisher, role } = by;
    const key = await this.find(by, id);
    if (key.revoked_at !== null) {
      this.authenticator.forget(workspace);
      return toKey(key);
    }
    if (!key.asker_is_live) throw new ReadbackError('unauthorized', 'the key was revoked meanwhile');
    if (key.role === 'admin' && key.admins === 1) {
      throw new ReadbackError('conflict', "this is the workspace's last admin key: create another before revoking it");
    }
    if (key.revocations === tried)
      throw new ReadbackError('damaged', 'the table of keys disagrees with the ledger: run "readback audit"');
    const revocation = platformDraft(workspace, {
      type: 'key_revocation',
      key_id: id,
      requested_by: { publisher, role },
      // A MAC, so that a key named like the platform cannot use the next number up.
      idempotency_key: this.installation.mac('key revocation', `${workspace} ${key.revocations}`),
    });
    await this.stream.enter(workspace, [revocation]).catch((error: unknown) => {
      if (!(error instanceof ReadbackError && error.code === 'idempotency_conflict')) throw error;
    });
    return this.revoke(by, id, key.revocations);
  }

  private async find({ workspace, keyId }: Caller, id: string): Promise<KeyRow & Standing> {
    const [key] = await this.database.query<KeyRow & Standing>(
      `select k.*, standing.* from keys k join workspaces w on w.id = k.ws, lateral (
         select count(*) filter (where role = 'admin' and revoked_seq is null) as admins,
           count(revoked_seq) as revocations, bool_or(id = $3 and revoked_seq is null) as asker_is_live
         from keys where ws = k.ws
       ) standing where w.name = $1 and k.id = $2`,
      [workspace, plain(id), keyId],
    );
    if (!key) throw new ReadbackError('not_found', 'no key of this workspace has this id');
    return key;
  }
}
