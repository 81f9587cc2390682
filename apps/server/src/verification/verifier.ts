import { type BeforeApplicationShutdown, Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { durationMs, fitsIn, isCitationCheck, isoTime } from '@readback/contracts';
import { type Draft, type Judgement, judgeState, obtain, platformDraft } from '@readback/domain';
import { GroupCommit } from '@readback/platform';
import { READ_LIMITS } from '../config/config-file';
import { logFailure } from '../telemetry/log';
import { Metrics } from '../telemetry/metrics';
import { Stream } from '../stream/stream';
import { Commits } from '../views/commits';
import { Capabilities } from './capabilities';
import { CitationReader } from './citation-reader';
import { DueChecks, type Lease, type Release } from './due-checks';
import { Lane } from './lane';
import { isNews, nextReadAt, reasonOf } from './schedule';

/** Finds what no notification announced: leases that ran out, and reads that another worker put off. */
const POLL_MS = 1_000;
/** What a lease allows beyond the read itself, for recording it. */
const LEASE_MARGIN_MS = 3_000;
const MAX_STATE_BYTES = 256 * 1024;

type Finding = Judgement & { method?: string; expired?: true };
type Outcome = Release & { draft?: Draft };

const isConclusive = ({ draft, lastReason }: Outcome) => draft !== undefined && lastReason === null;

/** Reads each due check and publishes what it found. */
@Injectable()
export class Verifier implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private readonly lanes = new Map<string, Lane>();
  private readonly outcomes = new GroupCommit<Outcome, void>((workspace, group) => this.record(workspace, group), {
    group: 500,
    queue: Infinity,
  });
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly checks: DueChecks,
    private readonly capabilities: Capabilities,
    private readonly citations: CitationReader,
    private readonly stream: Stream,
    private readonly commits: Commits,
    private readonly metrics: Metrics,
  ) {}

  onApplicationBootstrap(): void {
    this.commits.on('commit', ({ workspace, capabilities }) =>
      capabilities.forEach((name) => this.wake(workspace, name)),
    );
    void this.poll();
  }

  async beforeApplicationShutdown(): Promise<void> {
    clearTimeout(this.timer);
    await Promise.all([...this.lanes.values()].map((lane) => lane.stop()));
  }

  private async poll(): Promise<void> {
    try {
      for (const { workspace, capability, nextAt } of await this.checks.lanes())
        this.wake(workspace, capability, nextAt);
    } catch (error) {
      if (!this.commits.stopping) logFailure('could not look for due checks', error);
    }
    if (!this.commits.stopping) this.timer = setTimeout(() => void this.poll(), POLL_MS);
  }

  private wake(workspace: string, name: string, at?: number): void {
    if (this.commits.stopping) return;
    const lane = obtain(this.lanes, `${workspace} ${name}`, () => {
      const { concurrency = READ_LIMITS.concurrency, timeout = durationMs(READ_LIMITS.timeout) } =
        this.capabilities.find(workspace, name)?.config ?? {};
      return new Lane({
        concurrency,
        lease: (count) => this.checks.lease(workspace, name, count, timeout + LEASE_MARGIN_MS),
        giveBack: (leases) =>
          this.checks.release(
            workspace,
            leases.map((lease) => ({ lease, nextAt: Date.now(), lastReason: lease.lastReason })),
          ),
        read: async (lease) => {
          const outcome = await this.read(lease);
          return () =>
            this.outcomes.submit(workspace, outcome).then(() => (isConclusive(outcome) ? undefined : outcome.nextAt));
        },
      });
    });
    lane.wake(at);
  }

  private async read(lease: Lease): Promise<Outcome> {
    const { task, workspace, lastReason, attempts } = lease;
    const readAt = Date.now();
    const expired = readAt > (task.expiresAt ?? Infinity);
    if (expired && !task.open) return { lease, lastReason };
    const finding: Finding = expired
      ? { outcome: 'inconclusive', reason: 'the claim grew too old to read back', expired }
      : await this.find(lease);
    if (!expired) this.metrics.reads.inc({ method: finding.method ?? 'none', outcome: finding.outcome });

    const nextAt = nextReadAt(task, readAt, Date.now());
    if (!isNews(finding, task, readAt, lastReason)) return { lease, nextAt, lastReason };
    const { claim, run, check } = task;
    const state = fitsIn(JSON.stringify(finding.state ?? null), MAX_STATE_BYTES) ? finding.state : undefined;
    const draft = platformDraft(workspace, {
      type: 'verification',
      claim,
      run,
      check,
      ...finding,
      state,
      read_at: isoTime(readAt),
      attempts,
    });
    return {
      lease,
      nextAt,
      draft,
      lastReason: finding.outcome === 'inconclusive' ? reasonOf(finding) : null,
    };
  }

  private async find(lease: Lease): Promise<Finding> {
    const { check } = lease.task;
    if (isCitationCheck(check)) return { method: 'citation', ...(await this.citations.read(lease, check)) };
    const capability = this.capabilities.find(lease.workspace, check.capability);
    if (!capability) return { outcome: 'inconclusive', reason: 'the server has no such capability for this workspace' };
    return { method: capability.config.method, ...judgeState(check, await capability.read(check.entity, lease)) };
  }

  private async record(workspace: string, outcomes: Outcome[]): Promise<void[]> {
    const drafts = outcomes.flatMap(({ draft }) => draft ?? []);
    const recorded = drafts.length === 0 || (await this.stream.append(workspace, drafts));
    // The view itself ends the lease of a conclusive read. One that is only queued keeps its lease until then.
    const open = outcomes.filter((outcome) => !outcome.draft || (recorded && !isConclusive(outcome)));
    if (open.length > 0) await this.checks.release(workspace, open);
    return [];
  }
}
