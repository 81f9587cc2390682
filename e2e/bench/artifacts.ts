import { type Claim, Readback } from '@readback/sdk';
import { createHash } from 'node:crypto';
import { eventually } from '../src/testing/eventually';
import { lastSeq } from './load';
import { perSecond, type Row, type Scenario, timed } from './scenario';

const BYTES_PER_EVENT = 1_000;
const LINE = '<p>Refunds take <b>five</b> days &amp; cost nothing.</p>\n';

/** Storing, fetching and searching one large page, against hashing it. */
export const artifacts: Scenario = async (bench) => {
  const { url, key } = await bench.workspace();
  const client = new Readback({ url, key: key! });
  const page = Buffer.from(`${LINE.repeat((bench.events * BYTES_PER_EVENT) / LINE.length)}The end.`);
  let sha256 = '';
  const hashing = await timed(() => Promise.resolve((sha256 = createHash('sha256').update(page).digest('hex'))));

  const download = async () => {
    if ((await (await client.artifacts.get(sha256)).arrayBuffer()).byteLength !== page.length)
      throw new Error('the download is not whole');
  };
  const check = (quote: string, status: Claim['status']) => async () => {
    const { id } = await client.record({ summary: quote, cites: [{ artifact: sha256, quote }] });
    const isRead = ({ findings }: Claim) => findings.every(({ code }) => code !== 'awaiting_verification');
    const claim = await eventually(() => client.claims.get(id), isRead, 600_000);
    if (claim.status !== status) throw new Error(`"${quote}" is ${claim.status}`);
  };
  const works = {
    'Upload an artifact': () => client.artifacts.put(page),
    'Download it': download,
    'Find a quote at its end': check('The end.', 'unchecked'),
    'Rule a quote out, in every spelling': check('two days', 'contradicted'),
  };
  const rows: Row[] = [];
  for (const [work, perform] of Object.entries(works)) {
    const seconds = await timed(perform);
    rows.push({
      work,
      measured: perSecond(page.length / 1e6 / seconds, 'MB'),
      ratio: hashing / seconds,
      of: 'SHA-256',
    });
  }
  return rows;
};

/** Catching up with a loaded workspace through the event stream. */
export const eventStream: Scenario = async ({ loaded, httpRate }) => {
  const last = await lastSeq(loaded);
  let entries = 0;
  const seconds = await timed(async () => {
    for await (const change of new Readback({ url: loaded.url, key: loaded.key! }).changes.follow({ after_seq: -1 })) {
      if (change.event !== 'entry') continue;
      if (change.data.seq !== entries++) throw new Error(`the stream skipped to ${change.data.seq}`);
      if (entries > last) return;
    }
  });
  const rate = entries / seconds;
  return [{ work: 'Follow entries and their grades', measured: perSecond(rate), ratio: rate / httpRate, of: 'HTTP' }];
};
