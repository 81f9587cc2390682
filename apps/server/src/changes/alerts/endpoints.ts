import { Injectable } from '@nestjs/common';
import type { Status } from '@readback/contracts';
import { Webhook } from 'standardwebhooks';
import { Installation } from '../../config/installation';
import { Settings } from '../../config/settings';

export interface Endpoint {
  /** Stays the same when the secret or the statuses change, so that waiting alerts are still sent. */
  key: string;
  /** For the log, where the URL may not go. */
  label: string;
  workspace: string;
  url: string;
  status: Status[];
  signer: Webhook;
}

function signerOf(secret: string, label: string): Webhook {
  try {
    return new Webhook(secret);
  } catch {
    throw new Error(`${label}.secret: must be base64, with or without whsec_ before it: try "openssl rand -base64 32"`);
  }
}

/** The `alerts` of the configuration. */
@Injectable()
export class Endpoints {
  readonly all: Endpoint[];

  constructor({ config: { alerts } }: Settings, installation: Installation) {
    this.all = alerts.map(({ workspace, url, status, secret }, at) => {
      const label = `alerts[${at}]`;
      const { username, password } = new URL(url);
      if (username || password) throw new Error(`${label}.url: must not hold credentials: alerts are signed instead`);
      const alike = alerts.slice(0, at).filter((other) => other.workspace === workspace && other.url === url).length;
      const key = installation.mac('alert endpoint', JSON.stringify([workspace, url, alike])).slice(0, 32);
      return { key, label, workspace, url, status, signer: signerOf(secret, label) };
    });
  }
}
