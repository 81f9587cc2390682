import type { Claim, Entry } from '@readback/contracts';

export interface Fact {
  kind: 'fact';
  key: string;
  entry: Entry;
  /** Why no identifier binds it. */
  unbound?: string;
  /** A finding that contradicts a claim points at it. */
  contradicts: boolean;
  /** A call that has no result yet. */
  awaited: boolean;
  /** It belongs to a fold that is open. */
  inFold?: boolean;
}

/** Finished work of one authority. Its key is that of its first fact, so it stays open while the run grows. */
export interface Fold {
  kind: 'fold';
  key: string;
  facts: Fact[];
  open: boolean;
}

export type Row = Fact | Fold | { kind: 'claim'; key: string; claim: Claim };

export interface RunEvidence {
  /** In seq order. */
  entries: Entry[];
  claims: Claim[];
  /** The reason, by entry id. */
  unbound: Map<string, string>;
}

interface Place {
  turn: number;
  rank: number;
}

/** Results and approvals bind to the call that has their `call_id` and their authority. */
const callOf = ({ authority, event }: Entry) =>
  event.type === 'action' || event.type === 'result' || event.type === 'approval'
    ? `${authority} ${event.call_id}`
    : undefined;

const turnOf = ({ event }: Entry) => ('turn' in event ? event.turn : undefined);

function append<K, V>(lists: Map<K, V[]>, key: K, value: V): void {
  if (!lists.get(key)?.push(value)) lists.set(key, [value]);
}

/**
 * Each entry with the results and approvals that are bound to it, by turn and then by seq. A read-back follows its
 * claim, and whatever else has no turn stays after the latest turn before it.
 */
function inOrder({ entries, claims, unbound }: RunEvidence): Entry[][] {
  const calls = new Map<string | undefined, Entry[]>();
  for (const entry of entries)
    if (entry.event.type === 'action' && !calls.has(callOf(entry))) calls.set(callOf(entry), [entry]);
  const sources = new Map(claims.map(({ id, derived_from }) => [id, derived_from ?? id]));

  const places = new Map<string | undefined, Place>();
  const placed: (Place & { group: Entry[] })[] = [];
  let latest = Number.MIN_SAFE_INTEGER;
  for (const entry of entries) {
    const { id, seq, event } = entry;
    const call = unbound.has(id) ? undefined : calls.get(callOf(entry));
    if (call && event.type !== 'action') {
      call.push(entry);
      continue;
    }
    const ofClaim = 'claim' in event ? places.get(sources.get(event.claim)) : undefined;
    const place = ofClaim ?? { turn: turnOf(entry) ?? latest, rank: event.type === 'turn' ? -1 : seq };
    latest = Math.max(latest, place.turn);
    places.set(id, place);
    placed.push({ ...place, group: call?.[0] === entry ? call : [entry] });
  }
  return placed.sort((a, b) => a.turn - b.turn || a.rank - b.rank).map(({ group }) => group);
}

function isFinishedWork({ entry: { event }, unbound, contradicts, awaited }: Fact): boolean {
  if (unbound || contradicts || awaited) return false;
  switch (event.type) {
    case 'result':
    case 'ack':
      return event.ok !== false;
    // A model's message that holds only calls is recorded as a turn without text.
    case 'turn':
      return event.role === 'assistant' && event.text === '';
    case 'approval':
      return event.approved;
    case 'verification':
      return event.outcome === 'match';
    default:
      return ['action', 'selection', 'state', 'artifact', 'verification_request'].includes(event.type);
  }
}

/** A run as rows, with every fold closed. Every entry and every claim is in exactly one row. */
export function timelineOf(run: RunEvidence): Row[] {
  const published = new Map(run.claims.map((claim) => [claim.id, claim]));
  const derived = new Map<string | undefined, Claim[]>();
  for (const claim of run.claims) append(derived, claim.derived_from, claim);
  const damning = new Set(
    run.claims.flatMap(({ findings }) => findings.flatMap((one) => (one.contradicts ? one.evidence : []))),
  );
  const results = run.entries.filter(({ id, event }) => event.type === 'result' && !run.unbound.has(id));
  const answered = new Set(results.map(callOf));
  const claimRow = (claim: Claim): Row => ({ kind: 'claim', key: claim.id, claim });

  const rows: Row[] = [];
  for (const group of inOrder(run)) {
    const facts = group.map((entry): Fact => ({
      kind: 'fact',
      key: entry.id,
      entry,
      unbound: run.unbound.get(entry.id),
      contradicts: damning.has(entry.id),
      awaited: entry.event.type === 'action' && !answered.has(callOf(entry)),
    }));
    const { id, authority, event } = group[0]!;
    // The report lists only so many unbound entries, and none of the rest may pass for finished work.
    const isLoose = event.type === 'result' || event.type === 'approval';
    const [claim, last] = [published.get(id), rows.at(-1)];
    if (claim) rows.push(claimRow(claim));
    else if (isLoose || !facts.every(isFinishedWork)) for (const fact of facts) rows.push(fact);
    else if (last?.kind === 'fold' && last.facts[0]!.entry.authority === authority)
      for (const fact of facts) last.facts.push(fact);
    else rows.push({ kind: 'fold', key: `fold ${id}`, facts, open: false });
    for (const entry of group) for (const claim of derived.get(entry.id) ?? []) rows.push(claimRow(claim));
  }
  return rows;
}

export const unfold = (rows: Row[], isOpen: (key: string) => boolean): Row[] =>
  rows.flatMap((row) =>
    row.kind === 'fold' && isOpen(row.key)
      ? [{ ...row, open: true }, ...row.facts.map((fact) => ({ ...fact, inFold: true }))]
      : row,
  );
