import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@readback/contracts';
import { together } from '../stack/service';
import type { Chance } from './chance';
import type { Cure, Fault } from './inject/fault';
import type { Tally } from './judge/tally';
import type { Deployment } from './stacks';
import type { Tenant } from './work/tenant';

/** The longer ones outlast the ledger's 5 s wait, a consumer's and a broker's 6 s session, and a lease. */
const HOLDS_MS = [300, 1_500, 3_000, 8_000];
const MOST_AT_ONCE = 4;
const POLL_MS = 200;

export interface Injected extends Pick<Fault, 'kind' | 'target'> {
  /** From the cure until every process was ready and every workspace took a publish. */
  recoveryMs: number;
}

/** Injects faults into a deployment, and restarts what has ended, as a supervisor would. */
export class Rounds {
  readonly injected: Injected[] = [];
  private deck: Fault[] = [];
  private probes = 0;

  constructor(
    private readonly deployment: Deployment,
    private readonly tenants: Tenant[],
    private readonly chance: Chance,
    private readonly tally: Tally,
    private readonly patienceMs: number,
  ) {}

  /** One fault, or a few at once, and the recovery. Says what it did; undefined if there was no recovery. */
  async play(): Promise<string | undefined> {
    const faults = this.deal();
    const holdMs = this.chance.pick(HOLDS_MS);
    const what = `${faults.map(({ kind, target }) => `${kind} ${target}`).join(' + ')} for ${holdMs} ms`;
    const cures: Cure[] = [];
    try {
      for (const fault of faults) cures.push(await fault.inject());
      await sleep(holdMs);
    } finally {
      for (const cure of cures) await cure();
    }
    const curedAt = performance.now();
    if (!(await this.recover(what, faults))) return undefined;
    const recoveryMs = Math.round(performance.now() - curedAt);
    this.injected.push(...faults.map(({ kind, target }) => ({ kind, target, recoveryMs })));
    return `${what}: recovered in ${recoveryMs} ms`;
  }

  /** Resolves with true once all is well, and all that was queued before the call is in the ledgers. */
  async recover(what: string, faults: Fault[] = []): Promise<boolean> {
    const { nodes, services } = this.deployment;
    const mayEnd = (name: string) =>
      faults.some(({ kind, target, endsServer }) => endsServer || (kind === 'kill' && name.startsWith(target)));
    for (const deadline = Date.now() + this.patienceMs; ; await sleep(POLL_MS)) {
      try {
        await together(services.map((service) => service.start()));
        for (const { name, log } of nodes.filter((node) => node.pid() === undefined && !mayEnd(node.name)))
          this.tally.note('recovery', `${name} ended after ${what}. Its log ends:\n${(await log()).slice(-1_500)}`);
        await together(nodes.map((node) => node.start()));
        await together([...nodes.map(({ url }) => isReady(url)), ...this.tenants.map((tenant) => this.probe(tenant))]);
        await this.deployment.aim?.();
        this.tally.note('recovery');
        return true;
      } catch (error) {
        if (Date.now() < deadline) continue;
        this.tally.note('recovery', `no recovery after ${what}: ${messageOf(error)}`);
        return false;
      }
    }
  }

  /** Every fault comes up once before any does again. */
  private deal(): Fault[] {
    if (this.deck.length === 0) this.deck = this.chance.shuffled(this.deployment.faults);
    const hand = this.deck
      .slice(0, this.chance.between(1, MOST_AT_ONCE + 1))
      .filter(({ target }, at, drawn) => drawn.findIndex((fault) => fault.target === target) === at);
    this.deck = this.deck.filter((fault) => !hand.includes(fault));
    return hand;
  }

  private async probe(tenant: Tenant): Promise<void> {
    for (const { url } of this.deployment.nodes.filter(({ roles }) => roles.includes('api'))) {
      const item = { type: 'run_end', run: 'probe', metadata: { tag: `probe.${this.probes++}` } };
      const [answer] = await tenant.publish('observer', [item], { url, once: true });
      if (answer!.seq === undefined) throw new Error(`${url} only queues what is published to ${tenant.name}`);
    }
  }
}

export async function isReady(url: string): Promise<void> {
  const answer = await fetch(`${url}/readyz`, { signal: AbortSignal.timeout(10_000) });
  const text = await answer.text();
  if (!answer.ok) throw new Error(`${url} is not ready: ${text}`);
}
