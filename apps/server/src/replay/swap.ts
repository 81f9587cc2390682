import type { Database } from '@readback/platform';
import { lockWorkspace } from '../projector/workspace-row';
import { announce } from '../views/commits';
import { discardView } from './discard';
import { endJob, holdJob, type Job } from './job';
import { adoptChecks } from './rebuilt-checks';
import type { Refolding } from './refolding';
import type { Turn } from './turn';

/** Writers wait while a rebuild that is this near the ledger's end folds the rest. */
const NEAR_ENTRIES = 2_000;
/** The most that is folded while writers wait. It is more than one of their commits adds, so the gap narrows. */
const LOCKED_ENTRIES = 25_000;

/** Folds on under the workspace's row lock and, if that reaches the ledger's end, makes the view the live one. */
function swap(database: Database, { workspace, view }: Job, refolding: Refolding): Promise<boolean> {
  return database.transaction(async (transaction) => {
    await holdJob(transaction, { view, size: refolding.size, compared: 0 });
    const live = (await lockWorkspace(transaction, workspace))!;
    await refolding.advanceIn(transaction, Math.min(live.size, refolding.size + LOCKED_ENTRIES));
    if (refolding.size < live.size) return false;

    await adoptChecks(transaction, workspace, view);
    await transaction.query('update workspaces set view = $2 where id = $1', [live.ws, view]);
    await transaction.query('update views set target = size where id = $1', [view]);
    await discardView(transaction, live.view);
    await endJob(transaction, view);
    await announce(transaction, { workspace, capabilities: [], revoked: false });
    return true;
  });
}

/**
 * Takes a rebuild toward the ledger's end, and swaps it in if it gets there. If writers keep up with it, it first
 * works without rest, and only if they outrun that are they held back, a stretch at a time.
 */
export async function catchUp(database: Database, job: Job, refolding: Refolding, turn: Turn): Promise<void> {
  let end = job.total;
  /** Gives how many entries writers added for each one that it folded. */
  const pass = async (during: Turn) => {
    const [folded, ended] = [refolding.size, end];
    await refolding.advance(end, during);
    end = (await database.query<{ size: number }>('select size from workspaces where id = $1', [job.ws]))[0]!.size;
    return (end - ended) / Math.max(1, refolding.size - folded);
  };
  const isNear = () => end - refolding.size <= NEAR_ENTRIES;
  do {
    const isOutrun = (await pass(turn)) > 0.5 && !isNear() && (await pass(turn.restless())) >= 1;
    if ((isNear() || isOutrun) && (await swap(database, job, refolding))) return;
  } while (await turn.goesOn());
}
