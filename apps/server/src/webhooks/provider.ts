import { type EventOf, type Json, LIMITS, messageOf, name, ReadbackError, unstorable } from '@readback/contracts';
import { type Expression, expression, type Publisher } from '@readback/domain';
import { canonical, sha256 } from '@readback/proof';
import type { ConfigFile } from '../config/config-file';
import { decodeJson, decodeText } from '../http/body';
import { type Scheme, SCHEMES } from './schemes';

export const UNIDENTIFIED = 'unidentified:';
const FORM_FIELD = 'payload=';

/** JSON, or the form that GitHub wraps it in unless told otherwise. */
export function payloadOf(bytes: Uint8Array): Json {
  let text = decodeText(bytes);
  try {
    if (text.startsWith(FORM_FIELD)) text = decodeURIComponent(text.slice(FORM_FIELD.length).replaceAll('+', ' '));
  } catch {
    throw new ReadbackError('invalid_json', 'the form field "payload" is not percent-encoded UTF-8');
  }
  const body = decodeJson(text);
  const cause = unstorable(body, LIMITS.eventDepth - 1);
  if (cause) throw new ReadbackError('invalid_event', `the payload ${cause}`);
  return body;
}

/** One entry of `providers`, ready to use. Making it throws an error that names a wrong setting. */
export class Provider {
  readonly scheme: Scheme;
  readonly key: Buffer;
  /** A signed webhook is the provider's own word. */
  readonly sender: Publisher;
  private readonly id: Expression;
  private readonly ok?: Expression;
  private readonly failed?: Expression;

  constructor(
    private readonly provider: string,
    readonly config: ConfigFile['providers'][string],
  ) {
    const setting = <T>(field: 'secret' | 'provider_id' | 'ok' | 'failed', read: (text: string) => T) => {
      try {
        return config[field] === undefined ? undefined : read(config[field]);
      } catch (cause) {
        throw new Error(`providers.${provider}.${field}: ${messageOf(cause)}`, { cause });
      }
    };
    const compile = (source: string) => expression(source, ['body']);
    this.scheme = SCHEMES[config.scheme];
    this.sender = { workspace: config.workspace, publisher: provider, role: 'observer' };
    this.key = setting('secret', (secret) => this.scheme.keyOf(secret))!;
    this.id = setting('provider_id', compile)!;
    this.ok = setting('ok', compile);
    this.failed = setting('failed', compile);
  }

  /** Nothing in it differs between deliveries of one message, unless the payload does. */
  ackOf(body: Json, messageId?: string): EventOf<'ack'> {
    const id = name.safeParse(this.id.text({ body })).data;
    const ack: EventOf<'ack'> = {
      type: 'ack',
      provider: this.provider,
      // A payload of another kind, such as a ping, is kept under an id that binds nothing.
      provider_id: id ?? UNIDENTIFIED + sha256(canonical(this.scheme.steady?.(body) ?? body)),
      ok:
        id === undefined
          ? undefined
          : this.failed?.test({ body }).holds
            ? false
            : this.ok?.test({ body }).holds || undefined,
      body: body ?? undefined,
      metadata: messageId === undefined ? undefined : { webhook_id: messageId },
    };
    if (this.scheme.steady) ack.idempotency_key = sha256(canonical({ ...ack, body: this.scheme.steady(body) }));
    return ack;
  }
}
