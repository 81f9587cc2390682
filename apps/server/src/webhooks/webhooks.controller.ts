import { Controller } from '@nestjs/common';
import { type AnswerOf, type EventOf, intakeRoutes, type ItemInput, ReadbackError } from '@readback/contracts';
import { draftOf, type Publisher } from '@readback/domain';
import { Counter } from 'prom-client';
import { Settings } from '../config/settings';
import { readBytes } from '../http/body';
import { asReadbackError } from '../http/problems';
import { type Call, Called, Route } from '../http/route';
import { LargeValues } from '../intake/large-values';
import { Resends } from '../intake/resends';
import { Metrics } from '../telemetry/metrics';
import { Stream } from '../stream/stream';
import { payloadOf, Provider, UNIDENTIFIED } from './provider';
import { verify } from './schemes';

type Webhook = typeof intakeRoutes.webhook;

const outcomeOf = ({ ok, provider_id }: EventOf<'ack'>) =>
  provider_id.startsWith(UNIDENTIFIED) ? 'unidentified' : ok === undefined ? 'neither' : ok ? 'ok' : 'failed';

@Controller()
export class WebhooksController {
  private readonly providers: Map<string, Provider>;
  private readonly deliveries: Counter<'scheme' | 'outcome'>;

  constructor(
    private readonly stream: Stream,
    private readonly largeValues: LargeValues,
    private readonly resends: Resends,
    { config }: Settings,
    metrics: Metrics,
  ) {
    this.providers = new Map(Object.entries(config.providers).map(([id, entry]) => [id, new Provider(id, entry)]));
    this.deliveries = new Counter({
      name: 'readback_webhooks_total',
      help: 'Provider webhooks, by outcome: ok, failed, neither, unidentified, duplicate, bad_signature or an error code',
      labelNames: ['scheme', 'outcome'],
      registers: [metrics.registry],
    });
  }

  @Route(intakeRoutes.webhook)
  async receive(@Called() call: Call<Webhook>) {
    const provider = this.providers.get(call.params.provider);
    if (!provider) throw new ReadbackError('not_found', 'no provider of this name is configured');
    const count = (outcome: string) => this.deliveries.inc({ scheme: provider.config.scheme, outcome });
    try {
      const signed = provider.scheme.read(call.request.headers);
      const bytes = await readBytes(call);
      verify(provider.scheme, provider.key, signed, bytes, Date.now());
      const ack = provider.ackOf(payloadOf(bytes), signed.messageId);
      const answer = await this.record(provider.sender, ack);
      if (answer.seq === undefined) call.reply.code(202);
      count(answer.duplicate ? 'duplicate' : outcomeOf(ack));
      return answer;
    } catch (error) {
      const failure = asReadbackError(error);
      count(failure.code === 'unauthorized' ? 'bad_signature' : failure.code);
      throw failure;
    }
  }

  /** The ingest path is for keys, which may neither publish this provider's acks nor leave `ok` out. */
  private async record(sender: Publisher, ack: EventOf<'ack'>): Promise<AnswerOf<Webhook>> {
    const key = ack.idempotency_key;
    const first = key === undefined ? undefined : (await this.resends.firstEntries(sender, [key])).get(key);
    if (first) return { id: first.id, seq: first.seq, duplicate: true };

    const [fitting] = await this.largeValues.moveOut(sender, [ack as ItemInput]);
    const draft = draftOf(sender, fitting as EventOf<'ack'>);
    const [fate] = (await this.stream.append(sender.workspace, [draft])) ?? [];
    if (fate && 'code' in fate) throw new ReadbackError(fate.code, fate.message);
    return fate ?? { id: draft.id };
  }
}
