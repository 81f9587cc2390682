import type { AnswerOf, logRoutes, QueryInput } from '@readback/contracts';
import type { Receipt } from '@readback/proof';
import type { Transport } from './transport';

type Routes = typeof logRoutes;
export type LogQuery = QueryInput<Routes['checkpoint']>;

/** Proofs. Nothing that it fetches is checked until it is given to `verifyReceipt` or its like, with a trusted key. */
export class Log {
  constructor(private readonly http: Transport) {}

  /** The verifier key. Fetch it once and keep it: a key that comes with a proof adds nothing to that proof. */
  async key(): Promise<string> {
    const response = await this.http.open<Routes['key']>({ method: 'GET', path: '/v1/log/key' });
    return (await response.text()).trim();
  }

  /** A signed checkpoint of every entry so far. */
  async checkpoint(query: LogQuery = {}): Promise<string> {
    return (
      await this.http.open<Routes['checkpoint']>({ method: 'GET', path: '/v1/log/checkpoint' }, { query })
    ).text();
  }

  /** The proof that the log of size `to` extends that of size `from`. */
  consistency(from: number, to?: number): Promise<AnswerOf<Routes['consistency']>> {
    const route = { method: 'GET', path: '/v1/log/consistency' } as const;
    return this.http.call<Routes['consistency']>(route, { query: { from, to } });
  }

  /** The proof that the entry with this id is in the log. */
  receipt(id: string, query: LogQuery = {}): Promise<Receipt> {
    const route = { method: 'GET', path: '/v1/events/:id/receipt' } as const;
    return this.http.call<Routes['receipt']>(route, { params: { id }, query });
  }

  /** The bytes of an export. The stream fails if the server does not send all of them. */
  async export(query: LogQuery = {}): Promise<ReadableStream<Uint8Array>> {
    return (await this.http.open<Routes['export']>({ method: 'GET', path: '/v1/log/export' }, { query })).body!;
  }
}
