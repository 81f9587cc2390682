import { DEFAULT_WORKSPACE, type JsonObject, type PublishAnswer } from '@readback/contracts';
import { obtain } from '@readback/domain';
import { Api } from '../../testing/api';
import { eventually } from '../../testing/eventually';
import { Model, type Send } from '../judge/model';
import type { Client, Request } from './client';
import { controlsOf, type Role } from './scripts';

export const tagOf = (item: { metadata?: unknown }): string | undefined =>
  (item.metadata as { tag?: string } | undefined)?.tag;

/** One workspace. Whatever is published through it is noted in its model. */
export class Tenant {
  readonly model: Model;
  /** Of events that were acknowledged with a seq. */
  readonly entered: string[] = [];

  private constructor(
    readonly name: string,
    readonly client: Client,
    readonly keys: Record<Role | 'admin', string>,
    /** The verifier key of its log. */
    readonly logKey: string,
  ) {
    this.model = new Model(name);
  }

  static async open(name: string, client: Client, adminKey: string): Promise<Tenant> {
    const keyFrom = async (key: string, path: string, body: object) =>
      (await client.json<{ key: string }>({ key, path, body })).key;
    const admin = name === DEFAULT_WORKSPACE ? adminKey : await keyFrom(adminKey, '/v1/workspaces', { name });
    // A new workspace's key is handed over even if the ledger is behind.
    await eventually(
      () => new Api(client.urls[0]!, admin).request('GET', '/v1/keys'),
      ({ status }) => status === 200,
    );
    const keyOf = (role: Role) => keyFrom(admin, '/v1/keys', { name: role, role });
    const keys = { admin, observer: await keyOf('observer'), agent: await keyOf('agent') };
    await client.text({ key: admin, path: '/v1/definitions', body: { controls: controlsOf(name) } });
    return new Tenant(name, client, keys, (await client.text({ key: admin, path: '/v1/log/key' })).trim());
  }

  /** Resolves with each item's answer, once there is one. */
  async publish(by: Role, items: JsonObject[], how: Pick<Request, 'headers' | 'timeoutMs' | 'url' | 'once'> = {}) {
    const sends = items.map((item) => {
      const others = obtain(this.model.sends, tagOf(item)!, (): Send[] => []);
      const send: Send = { by, item, late: others.some(({ answer }) => answer) };
      others.push(send);
      return send;
    });
    const request = { ...how, key: this.keys[by], path: '/v1/evidence', body: items };
    const { accepted, rejected } = await this.client.json<PublishAnswer>(request);
    for (const { index, ...answer } of [...accepted, ...rejected]) sends[index]!.answer = answer;
    this.entered.push(...accepted.filter(({ seq }) => seq !== undefined).map(({ id }) => id));
    return sends.map(({ answer }) => answer!);
  }
}
