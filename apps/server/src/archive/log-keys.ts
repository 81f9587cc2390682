import { Injectable } from '@nestjs/common';
import {
  type Checkpoint,
  checkpointText,
  NoteSigner,
  originOf,
  type TreeHead,
  verifyCheckpoint,
} from '@readback/proof';
import { LRUCache } from 'lru-cache';
import { Installation } from '../config/installation';

const CACHED_SIGNERS = 5_000;

/** Each workspace's signing key. It derives from the secret, so it outlives the database. */
@Injectable()
export class LogKeys {
  private readonly signers: LRUCache<string, NoteSigner>;

  constructor(installation: Installation) {
    this.signers = new LRUCache({
      max: CACHED_SIGNERS,
      memoMethod: (workspace) =>
        new NoteSigner(originOf(installation.id, workspace), installation.key(`log ${workspace}`)),
    });
  }

  verifierKey(workspace: string): string {
    return this.signers.memo(workspace).key;
  }

  sign(workspace: string, head: TreeHead): string {
    const signer = this.signers.memo(workspace);
    return signer.sign(checkpointText({ origin: signer.name, ...head }));
  }

  open(workspace: string, checkpoint: string): Checkpoint {
    return verifyCheckpoint(checkpoint, this.verifierKey(workspace));
  }
}
