import type { Claim } from '@readback/contracts';
import { eventually } from './eventually';

/** Plain HTTP with one key, so that the black-box tests do not lean on the SDK. */
export class Api {
  constructor(
    readonly url: string,
    readonly key?: string,
  ) {}

  /** A string or bytes are sent as they are, anything else as JSON. */
  async request(method: string, path: string, body?: unknown, headers = {}) {
    const response = await fetch(this.url + path, {
      method,
      headers: {
        ...(this.key && { authorization: `Bearer ${this.key}` }),
        ...(body !== undefined && { 'content-type': 'application/json' }),
        ...headers,
      },
      body:
        body === undefined || typeof body === 'string' || ArrayBuffer.isView(body)
          ? (body as BodyInit | undefined)
          : JSON.stringify(body),
    });
    const text = await response.text();
    const isJson = method !== 'HEAD' && /[/+]json\b/.test(response.headers.get('content-type') ?? '');
    return { status: response.status, headers: response.headers, text, body: isJson ? JSON.parse(text) : undefined };
  }

  /** The JSON of a request that must succeed. */
  async ok(method: string, path: string, body?: unknown) {
    const response = await this.request(method, path, body);
    if (response.status >= 300) throw new Error(`${method} ${path} answered ${response.status}: ${response.text}`);
    return response.body;
  }

  get(path: string, query = {}) {
    return this.ok('GET', Object.keys(query).length > 0 ? `${path}?${new URLSearchParams(query)}` : path);
  }

  /** The items of every page of a list. */
  async all(path: string, query = {}) {
    let page = await this.get(path, query);
    const items = [...page.items];
    while (page.next) items.push(...(page = await this.get(path, { ...query, cursor: page.next })).items);
    return items;
  }

  /** Publishes items that must all be accepted. */
  async publish(...items: unknown[]) {
    const { accepted, rejected } = await this.ok('POST', '/v1/evidence', { items });
    if (rejected.length > 0) throw new Error(`rejected: ${JSON.stringify(rejected)}`);
    return accepted;
  }

  apply(...controls: unknown[]) {
    return this.ok('POST', '/v1/definitions', { controls });
  }

  /** The claim, once it passes. */
  claimWhen(id: string, passes: (claim: Claim) => unknown) {
    return eventually(() => this.get(`/v1/claims/${id}`), passes);
  }

  /** A new key of this workspace. */
  async as(role: string, name = role) {
    return new Api(this.url, (await this.ok('POST', '/v1/keys', { name, role })).key);
  }

  /** The admin of a new workspace. */
  async workspace(name: string) {
    return new Api(this.url, (await this.ok('POST', '/v1/workspaces', { name })).key);
  }
}
