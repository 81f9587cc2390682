import { setTimeout as sleep } from 'node:timers/promises';
import type { Completeness } from '@readback/contracts';
import type { Receipt } from '@readback/proof';
import type { Chance } from '../chance';
import type { Tenant } from './tenant';

const LONGEST_PAUSE_MS = 400;
const LISTS = ['', 'status=uncertain', 'status=contradicted', 'level=verified'].map(
  (filter) => `/v1/claims?limit=10&${filter}`,
);

/** Takes one answer, receipt or checkpoint, and keeps it in the model. */
export async function read({ client, keys, model, entered }: Tenant, chance: Chance): Promise<void> {
  await sleep(chance.between(0, LONGEST_PAUSE_MS));
  const get = (path: string) => client.once({ key: keys.admin, path, timeoutMs: 10_000 });
  const json = async <T>(path: string) => get(path).then((got) => (got?.ok ? (JSON.parse(got.text) as T) : undefined));
  const list = chance.pick(LISTS).replace(/&$/, '');

  const present = async () => {
    const body = await json<Completeness>(list);
    if (!body) return;
    model.watermarks.push({ as_of_seq: body.as_of_seq, watermark: body.watermark });
    model.answers.push({ path: `${list}&as_of_seq=${body.as_of_seq}`, body });
  };
  const past = async () => {
    const time = new Date(Date.now() - chance.pick([0, 0, 50, 2_000])).toISOString();
    const path = `${list}&as_of=${time}`;
    const body = await json<Completeness>(path);
    if (body && body.watermark >= time) model.answers.push({ path, body });
  };
  const receipt = async () => {
    const body = entered.length > 0 && (await json<Receipt>(`/v1/events/${entered.at(-1)}/receipt`));
    if (body) model.receipts.push(body);
  };
  const checkpoint = async () => {
    const got = await get('/v1/log/checkpoint');
    if (got?.ok) model.checkpoints.add(got.text);
  };
  await chance.pick([present, present, past, past, past, receipt, checkpoint])();
}
