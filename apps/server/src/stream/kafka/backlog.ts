import { ReadbackError } from '@readback/contracts';

const MIB = 2 ** 20;
/** By weight, for one partition: about a second of a projector's work. The workspaces that queue on it share it. */
const BUSY_WEIGHT = 16 * MIB;
/** For one workspace, while nothing is being projected: some ten million events. */
const OUTAGE_WEIGHT = 8 * 1024 * MIB;
/** A partition that has not moved for this long has no working projector. */
const STALL_MS = 10_000;
/** Appends that come this close together are counted as one, so that a long outage takes little memory. */
const MERGED_WEIGHT = MIB / 4;

interface Account {
  partition: number;
  /** In the order of their serials. */
  appends: { serial: number; weight: number }[];
  weight: number;
  /** What an outage has left. It shrinks half as fast as the backlog, so publishing goes on while that is worked off. */
  allowance: number;
}

/**
 * What this process has queued in Kafka without an answer from the ledger. Unbounded, one workspace's flood would put
 * all others on its partition minutes behind. During an outage nobody is served anyway, and Kafka is the buffer.
 */
export class Backlog {
  private readonly accounts = new Map<string, Account>();
  private readonly partitions = new Map<number, { projected: number; movedAt: number; accounts: number }>();

  constructor(private readonly now = () => performance.now()) {}

  get isEmpty(): boolean {
    return this.accounts.size === 0;
  }

  /** `serial` is that of the append's last record. */
  add(workspace: string, partition: number, serial: number, weight: number): void {
    const state = this.partitions.get(partition) ?? { projected: 0, movedAt: 0, accounts: 0 };
    this.partitions.set(partition, state);
    if (!this.accounts.has(workspace)) {
      this.accounts.set(workspace, { partition, appends: [], weight: 0, allowance: 0 });
      if (state.accounts++ === 0) state.movedAt = this.now();
    }
    const account = this.accounts.get(workspace)!;
    const last = account.appends.at(-1);
    if (last && last.weight < MERGED_WEIGHT)
      [last.serial, last.weight] = [Math.max(serial, last.serial), last.weight + weight];
    else account.appends.push({ serial, weight });
    account.weight += weight;
    if (this.isStalled(account)) account.allowance = account.weight;
  }

  /** The ledger has this process's records of a partition, up to a serial. */
  projected(partition: number, serial: number): void {
    const state = this.partitions.get(partition);
    if (!state) return;
    if (serial > state.projected) [state.projected, state.movedAt] = [serial, this.now()];
    for (const [workspace, account] of this.accounts) {
      if (account.partition !== partition) continue;
      const done = account.appends.findIndex((append) => append.serial > serial);
      for (const { weight } of account.appends.splice(0, done < 0 ? Infinity : done)) {
        account.weight -= weight;
        account.allowance = Math.max(0, account.allowance - weight / 2);
      }
      if (account.appends.length === 0 && this.accounts.delete(workspace)) state.accounts--;
    }
  }

  /** Throws `overloaded` if the workspace is to queue no more for now. */
  check(workspace: string): void {
    const account = this.accounts.get(workspace);
    if (!account) return;
    const share = BUSY_WEIGHT / this.partitions.get(account.partition)!.accounts;
    if (account.weight >= (this.isStalled(account) ? OUTAGE_WEIGHT : share + account.allowance))
      throw new ReadbackError('overloaded', 'too much of this workspace is queued for the ledger; try again shortly');
  }

  private isStalled({ partition }: Account): boolean {
    return this.now() - this.partitions.get(partition)!.movedAt > STALL_MS;
  }
}
