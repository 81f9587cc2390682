import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Artifact, JsonObject } from '@readback/contracts';
import type { Chance } from '../chance';
import type { Conversation } from '../judge/model';
import { type Role, SCRIPTS, UNCHECKED } from './scripts';
import type { Tenant } from './tenant';

const LONGEST_PAUSE_MS = 150;
/** An impatient publisher tries again while its first try is still at work. */
const TIMEOUTS_MS = [20, 1_000, 10_000];

/** The bank's way to answer for each card. */
export type Bank = Map<string, unknown>;

/** Holds one conversation after another. */
export class Publisher {
  private runs = 0;

  constructor(
    private readonly name: string,
    private readonly tenant: Tenant,
    private readonly bank: Bank,
    private readonly chance: Chance,
  ) {}

  converse(): Promise<void> {
    const run = `${this.name}_${this.runs++}`;
    return this.chance.oneIn(6) ? this.correct(run) : this.play(run, this.chance.pick(Object.keys(SCRIPTS)));
  }

  /** Sends the script's items in any order and in batches of any size. */
  private async play(run: string, script: string): Promise<void> {
    const { chance, tenant } = this;
    const { by = 'observer', bank, source, items, verdict } = SCRIPTS[script]!;
    const name = `card_${run}`;
    const card = bank && this.issue({ name, bank, reads: 0 });
    const artifact = source ? await this.upload(run, source(name)) : '';
    const unsent = chance.shuffled(items(name, artifact).map((item, at) => this.tagged(item, run, at)));
    while (unsent.length > 0) {
      const batch = unsent.splice(0, chance.between(1, 4));
      const twice = chance.oneIn(6);
      await Promise.all([this.send(by, batch), twice && this.send(by, [...batch, ...batch])]);
      if (chance.oneIn(4))
        await this.send(
          by,
          batch.map((item) => this.again(item)),
        );
    }
    tenant.model.conversations.set(run, { script, card, verdicts: [{ ...verdict, superseded: false }] });
  }

  /** A note, two rivals that race for one idempotency key, and the note's correction. */
  private async correct(run: string): Promise<void> {
    const note = (at: number, summary: string) => this.tagged({ type: 'claim', summary }, run, at, true);
    const [first] = await this.send('agent', [note(0, 'The queue is empty.')]);
    await Promise.all(['It is Monday.', 'It is Tuesday.'].map((summary) => this.send('agent', [note(1, summary)])));
    await this.send('agent', [{ ...note(2, 'The queue was not empty.'), supersedes: first!.id! }]);
    const verdicts = [true, false, false].map((superseded) => ({ ...UNCHECKED, superseded }));
    this.tenant.model.conversations.set(run, { script: 'corrected', verdicts });
  }

  private tagged(item: JsonObject, run: string, at: number, keyed = this.chance.oneIn(2)): JsonObject {
    const tag = `${run}.${at}`;
    return { ...item, run, metadata: { tag }, ...(keyed && { idempotency_key: tag }) };
  }

  /** A duplicate, or under an idempotency key also one with another time, or a conflict. */
  private again(item: JsonObject): JsonObject {
    const changes: JsonObject[] = [{}, { event_ts: '2020-01-01T00:00:00Z' }, { scope_key: 'changed' }];
    return item.idempotency_key ? { ...item, ...this.chance.pick(changes) } : item;
  }

  private async send(by: Role, items: JsonObject[]) {
    const headers = this.chance.oneIn(4) ? { prefer: 'respond-async' } : undefined;
    const how = { headers, timeoutMs: this.chance.pick(TIMEOUTS_MS) };
    await sleep(this.chance.between(0, LONGEST_PAUSE_MS));
    return this.tenant.publish(by, items, how);
  }

  private async upload(run: string, body: string): Promise<string> {
    const { client, keys, model } = this.tenant;
    const request = { key: keys.observer, method: 'PUT', path: `/v1/artifacts?name=${run}`, body };
    const { sha256, id, seq } = await client.json<Artifact>({ ...request, timeoutMs: this.chance.pick(TIMEOUTS_MS) });
    model.artifacts.push({ sha256, id, seq });
    return sha256;
  }

  private issue(card: NonNullable<Conversation['card']>) {
    this.bank.set(card.name, (response: ServerResponse) => {
      const answer = card.bank[card.reads++] ?? card.bank.at(-1);
      if (typeof answer === 'number') response.writeHead(answer).end();
      else response.end(JSON.stringify({ status: answer }));
    });
    return card;
  }
}
