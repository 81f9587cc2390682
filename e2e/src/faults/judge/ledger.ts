import { isDeepStrictEqual } from 'node:util';
import type { Entry } from '@readback/contracts';
import { obtain } from '@readback/domain';
import { sha256 } from '@readback/proof';
import { tagOf, type Tenant } from '../work/tenant';
import type { Send } from './model';
import type { Tally } from './tally';

/** What the platform writes of its own accord. Verifications are judged with the grades. */
const PLATFORM_TYPES = ['genesis', 'workspace', 'key', 'definition', 'verification'];

const timeless = (event: object) => ({ ...event, event_ts: undefined });
const repeats = ({ item }: Send, { event }: Entry) => isDeepStrictEqual(timeless(item), timeless(event));

function grouped<T>(values: T[], keyOf: (value: T) => string | undefined): Map<string | undefined, T[]> {
  const groups = new Map<string | undefined, T[]>();
  for (const value of values) obtain(groups, keyOf(value), (): T[] => []).push(value);
  return groups;
}

/** Of the sends that share a tag, the first is in the ledger once, and each was told so. */
async function objectionToFirst({ client, keys }: Tenant, sends: Send[], found: Entry[]): Promise<string | false> {
  const [entry] = found;
  if (!entry) return sends.some(({ answer }) => answer) && 'it was acknowledged, and is lost';
  if (found.length > 1) return `it is there ${found.length} times, at ${found.map(({ seq }) => seq).join(', ')}`;
  if (!sends.some(({ by, item, late }) => !late && by === entry.publisher && isDeepStrictEqual(item, entry.event)))
    return `seq ${entry.seq} is not what was sent first`;
  if (sends.filter(({ answer }) => answer?.duplicate === false).length > 1) return 'two sends were told that it is new';

  for (const send of sends) {
    const { answer } = send;
    if (!answer) continue;
    const isQueued = answer.code === undefined && answer.seq === undefined;
    if (isQueued && answer.id === entry.id) continue;
    const fate = isQueued ? await client.json<Entry>({ key: keys.admin, path: `/v1/events/${answer.id}` }) : answer;
    const code = 'event' in fate ? (fate as Entry<'refusal'>).event.code : fate.code;
    const isRight = repeats(send, entry)
      ? fate.id === entry.id && fate.seq === entry.seq
      : code === 'idempotency_conflict';
    if (!isRight) return `it is at seq ${entry.seq}, but a send was told ${JSON.stringify(fate)}`;
  }
  return false;
}

/** Holds the whole ledger against what was sent and acknowledged. */
export async function judgeLedger(tenant: Tenant, entries: Entry[], tally: Tally): Promise<void> {
  const { name, model, client, keys } = tenant;
  const byTag = grouped(entries, ({ event }) => tagOf(event));
  const byType = grouped(entries, ({ event }) => event.type);
  const refusals = grouped((byType.get('refusal') ?? []) as Entry<'refusal'>[], ({ event }) =>
    tagOf(event.refused as object),
  );
  const uploads = grouped((byType.get('artifact') ?? []) as Entry<'artifact'>[], ({ event }) => event.sha256);
  const explained = new Set<Entry>();

  for (const [tag, sends] of model.sends) {
    const found = byTag.get(tag) ?? [];
    found.forEach((entry) => explained.add(entry));
    await tally.attempt('once', `${name}: ${tag}`, () => objectionToFirst(tenant, sends, found));
    for (const { item, answer } of sends.filter((send) => found[0] && !repeats(send, found[0]))) {
      const own = (refusals.get(tag) ?? []).filter(({ event }) => isDeepStrictEqual(event.refused, item));
      own.forEach((entry) => explained.add(entry));
      if (answer) tally.note('refused', own.length !== 1 && `${name}: ${tag} left ${own.length} refusals`);
    }
  }

  for (const { sha256: hash, id, seq } of model.artifacts) {
    const found = uploads.get(hash) ?? [];
    found.forEach((entry) => explained.add(entry));
    const isOnce = found.length === 1 && found[0]!.id === id && found[0]!.seq === seq;
    tally.note('once', !isOnce && `${name}: the upload at seq ${seq} is there ${found.length} times, or elsewhere`);
    await tally.attempt('artifacts', `${name}: ${hash}`, async () => {
      return sha256(await client.text({ key: keys.admin, path: `/v1/artifacts/${hash}` })) !== hash && 'other bytes';
    });
  }

  entries.forEach((entry, at) => {
    const { seq, recorded_at, event } = entry;
    const isInOrder = seq === at && recorded_at >= (entries[at - 1]?.recorded_at ?? '');
    tally.note('order', !isInOrder && `${name}: entry ${at} has seq ${seq} and the time ${recorded_at}`);
    if (PLATFORM_TYPES.includes(event.type)) return;
    tally.note('invented', !explained.has(entry) && `${name}: nobody sent ${JSON.stringify(entry)}`);
  });
}
