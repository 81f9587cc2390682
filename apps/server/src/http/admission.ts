import { type CanActivate, type ExecutionContext, Injectable } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { Gauge } from 'prom-client';
import { Metrics } from '../telemetry/metrics';
import { connectionsAccepted } from './accepting';
import { PATIENCE_MS, Places } from './places';
import { calls } from './route';
import { type Release, Shares } from './shares';

const [KIB, MIB] = [2 ** 10, 2 ** 20];
/** What a request holds besides its body, so that the bound on bytes also bounds their number. */
const REQUEST_BYTES = 32 * KIB;

/** What one request has taken. */
export class Ticket {
  /** Of the memory that requests hold. */
  private bytes = 0;
  private readonly releases: Release[] = [];

  constructor(
    private readonly admission: Admission,
    private readonly workspace: string,
    /** Whose share of memory it counts against. */
    private readonly share: string,
  ) {}

  /** Makes room for a body of this size in all, or throws `overloaded`. */
  hold(bodyBytes: number): void {
    const more = REQUEST_BYTES + bodyBytes - this.bytes;
    if (more <= 0) return;
    this.keep(this.admission.held.take(this.share, more, this.bytes));
    this.bytes += more;
  }

  /** Waits for the turn to parse and write a body of this weight. It lasts until it is released or the handler ends. */
  async work(weight: number): Promise<Release> {
    const release = this.keep(await this.admission.work.queue(this.workspace, weight, PATIENCE_MS));
    await connectionsAccepted();
    this.admission.checkBacklog(this.workspace);
    return release;
  }

  /** Waits for the turn to query the database. Answers that were left unread meanwhile may have used up the room. */
  async read(): Promise<void> {
    this.keep(await this.admission.reads.queue(this.workspace, 1, PATIENCE_MS));
    this.admission.held.take(this.share, 0, this.bytes);
  }

  /** Counts bytes that are in memory already. */
  charge(bytes: number): Release {
    return this.admission.held.charge(this.share, bytes);
  }

  keep(release: Release): Release {
    this.releases.push(release);
    return release;
  }

  /** For when the handler has ended. A client that leaves sooner frees nothing, since its work goes on. */
  close(): void {
    for (const release of this.releases.splice(0)) release();
  }
}

export const tickets = new WeakMap<FastifyRequest, Ticket>();

/** Decides, once the key is known and before the body is read, whether the process has room for a request. */
@Injectable()
export class Admission implements CanActivate {
  /** Bytes: each request under way, its body as it was sent, and answers that their clients have yet to read. */
  readonly held = new Shares('requests', { all: 64 * MIB, reserve: 16 * MIB });
  /** The weight of the bodies that are being parsed or written, which take about ten times as much memory. */
  readonly work = new Shares('writes', { all: 8 * MIB, reserve: 8 * MIB });
  /** Half of these leaves some of the database's connections to other workspaces. */
  readonly reads = new Places('reads', { all: 12 });
  readonly waits = new Places('long polls', { all: 1024 });
  /** Throws `overloaded` while a workspace has too much waiting outside this process. A stream that queues sets it. */
  checkBacklog: (workspace: string) => void = () => {};

  constructor({ registry }: Metrics) {
    const { held, work, reads, waits } = this;
    const collecting = (field: 'taken' | 'waiting') =>
      function (this: Gauge<'bound'>) {
        for (const [bound, shares] of Object.entries({ held, work, reads, waits })) this.set({ bound }, shares[field]);
      };
    new Gauge({
      name: 'readback_admission_taken',
      help: 'How much of each bound is in use: bytes for held and work, requests for reads and waits',
      labelNames: ['bound'],
      registers: [registry],
      collect: collecting('taken'),
    });
    new Gauge({
      name: 'readback_admission_waiting',
      help: 'Requests that wait for their turn at each bound',
      labelNames: ['bound'],
      registers: [registry],
      collect: collecting('waiting'),
    });
  }

  async canActivate(context: ExecutionContext): Promise<boolean> {
    if (context.getType() !== 'http') return true;
    const { route, caller, params, query, request } = calls.get(context.getArgByIndex(0))!;
    // Probes, metrics and the console's files are answered whatever the load.
    if (!caller && route.method === 'GET') return true;
    // Anyone can send a webhook, so each provider has a share of its own and none of its workspace's.
    const workspace = caller?.workspace ?? JSON.stringify(params);
    // A workspace that is flooded with writes can still be read, and have the guilty key revoked.
    const ticket = new Ticket(this, workspace, route.body ? workspace : `${workspace}/reads`);
    tickets.set(request, ticket);
    if (route.body) this.checkBacklog(workspace);
    ticket.hold(0);
    if ((query as { wait?: number } | undefined)?.wait) ticket.keep(this.waits.take(workspace));
    else if (route.method === 'GET' && typeof route.answer !== 'string') await ticket.read();
    return true;
  }
}
