import { ref } from '@readback/domain';
import { SpilledSource } from './spilled-source';

const entryAt = (seq) => {
  const event = { type: 'turn', run: `run-${seq % 1000}`, turn: seq, role: 'user', text: 'a\tb\n日本 \ud800' };
  const id = seq.toString(16).padStart(64, '0');
  return { seq, id, recordedAt: seq, publisher: 'p', role: 'observer', event, text: JSON.stringify(event) };
};

async function read(pages) {
  const entries = [];
  for await (const page of pages) entries.push(...page);
  return entries;
}

test('entries come back whole, by run and by id, after the indexes have grown', async () => {
  const source = new SpilledSource();
  const entries = Array.from({ length: 70_000 }, (_, seq) => entryAt(seq));
  for (let at = 0; at < entries.length; at += 10_000) source.add(entries.slice(at, at + 10_000), []);
  expect(await read(source.runs(['run-7', 'none'], 69_000))).toEqual(
    entries.filter(({ seq }) => seq % 1000 === 7 && seq < 69_000),
  );
  const ends = [entries[0], entries.at(-1)];
  expect(
    await read(
      source.referring(
        ends.map(({ id }) => ref.event(id)),
        70_000,
      ),
    ),
  ).toEqual(ends);
  source.close();
});
