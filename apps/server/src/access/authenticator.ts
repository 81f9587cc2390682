import { Injectable } from '@nestjs/common';
import { ReadbackError } from '@readback/contracts';
import { obtain } from '@readback/domain';
import { Database } from '@readback/platform';
import { LRUCache } from 'lru-cache';
import { Installation } from '../config/installation';
import { PATIENCE_MS, Places } from '../http/places';
import type { Caller } from '../http/route';
import { Commits } from '../views/commits';

/** A key is looked up again after this long, in case word of its revocation was lost. */
const TRUSTED_MS = 5_000;
/** While the database is away, a key that was good this recently is still taken. */
const OUTAGE_GRACE_MS = 5 * 60_000;
/** How long such a key waits for the database. */
const OUTAGE_WAIT_MS = 1_000;
const CACHED_KEYS = 10_000;

/** A MAC, so that a reader of the ledger cannot test guesses at a key that a person chose. */
export const keyHash = (installation: Installation, key: string): string => installation.mac('key hash', key);

@Injectable()
export class Authenticator {
  private readonly seen = new LRUCache<string, { caller: Caller; trustedUntil: number }>({
    max: CACHED_KEYS,
    ttl: OUTAGE_GRACE_MS,
  });
  private readonly lookUps = new Map<string, Promise<Caller | undefined>>();
  /** Anyone can send a made-up key, so those that were not seen lately share a few connections. */
  private readonly strangers = new Places('look-ups of keys', { all: 6 });
  private revocations = 0;

  constructor(
    private readonly database: Database,
    private readonly installation: Installation,
    commits: Commits,
  ) {
    commits.on('commit', ({ workspace, revoked }) => revoked && this.forget(workspace));
    commits.on('gap', () => this.seen.forEach((entry) => (entry.trustedUntil = 0)));
  }

  /** Throws `unauthorized` for a key that is known to be bad, and `unavailable` if that cannot be known. */
  async callerOf(authorization: string | undefined): Promise<Caller> {
    const key = /^Bearer +(\S+) *$/i.exec(authorization ?? '')?.[1];
    if (!key) throw new ReadbackError('unauthorized', 'send a key as "Authorization: Bearer <key>"');
    const known = this.seen.get(key);
    if (known && performance.now() < known.trustedUntil) return known.caller;

    const lookUp = obtain(this.lookUps, key, () => {
      const started = known ? this.lookUp(key) : this.strangers.hold('', () => this.lookUp(key), PATIENCE_MS);
      return started.finally(() => this.lookUps.delete(key));
    });
    const caller = await (known ? this.orLately(lookUp, known) : lookUp);
    if (!caller) throw new ReadbackError('unauthorized', 'the key is unknown or revoked');
    return caller;
  }

  /** Drops what is remembered of a workspace's keys. */
  forget(workspace: string): void {
    this.revocations++;
    this.lookUps.clear();
    for (const [key, { caller }] of [...this.seen.entries()]) if (caller.workspace === workspace) this.seen.delete(key);
  }

  private async lookUp(key: string): Promise<Caller | undefined> {
    const before = this.revocations;
    const [caller] = await this.database.query<Caller>(
      `select w.name as workspace, k.name as publisher, k.role, k.id as "keyId"
       from keys k join workspaces w on w.id = k.ws where k.hash = $1 and k.revoked_seq is null`,
      [keyHash(this.installation, key)],
    );
    if (!caller) this.seen.delete(key);
    else if (before === this.revocations) this.seen.set(key, { caller, trustedUntil: performance.now() + TRUSTED_MS });
    return caller;
  }

  private orLately(
    lookUp: Promise<Caller | undefined>,
    known: { caller: Caller; trustedUntil: number },
  ): Promise<Caller | undefined> {
    return new Promise((resolve) => {
      const takeOnTrust = () => {
        known.trustedUntil = performance.now() + TRUSTED_MS;
        resolve(known.caller);
      };
      const timer = setTimeout(takeOnTrust, OUTAGE_WAIT_MS);
      void lookUp.then(resolve, takeOnTrust).finally(() => clearTimeout(timer));
    });
  }
}
