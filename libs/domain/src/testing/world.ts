import { controlDefinition, isoTime, parseItem } from '@readback/contracts';
import { canonical } from '@readback/proof';
import { Fold } from '../fold/fold';
import { MemorySource } from '../fold/memory-source';
import { RunCache } from '../fold/run-cache';
import { draftOf, platformDraft } from '../ledger/draft';
import { EMPTY_HEAD, sequence } from '../ledger/sequence';
import { judgeState } from '../reading/judge-state';

export const START = Date.parse('2026-06-15T10:00:00Z');

/** The draft of an item. Its `as` is the publisher's role, by default `observer`, and its `from` the publisher. */
export const draft = ({ as: role = 'observer', from: publisher = role, ...item }) =>
  draftOf({ workspace: 'w', publisher, role }, parseItem(structuredClone(item)));

export function defining(control) {
  const definition = controlDefinition.parse(control);
  return draftOf(
    { workspace: 'w', publisher: 'admin', role: 'admin' },
    { type: 'definition', kind: 'control', id: control.id, version: 0, definition },
  );
}

/** A workspace in memory. A forgetful one reads everything again for each batch, as a projector does after a restart. */
export class World {
  head = EMPTY_HEAD;
  time = START;
  readonly entries = [];
  /** Every version of every grade. */
  readonly history = [];
  /** How many entries each call of the fold took. */
  readonly parts = [];
  readonly claims = new Map();
  readonly due = new Map();
  private readonly source = new MemorySource();
  private fold?: Fold;

  constructor(private readonly forgetful = false) {}

  /** Commits records as one batch, and gives their fates. */
  async commit(records) {
    const { head, entries, fates } = await sequence('w', this.head, records, async () => this.entries);
    for (let rest = entries; rest.length > 0; rest = rest.slice(this.parts.at(-1))) {
      if (this.forgetful || !this.fold) this.fold = await Fold.open(this.source, rest[0].seq, new RunCache());
      const changes = await this.fold.apply(rest, this.source);
      this.parts.push(changes.entries.length);
      const stored = changes.entries.map((entry) => ({ ...entry, event: JSON.parse(entry.text) }));
      this.source.add(stored, changes.watches);
      for (const entry of stored) this.entries.push(entry);
      for (const { subject, seq, text, grade } of changes.grades) {
        this.history.push({ pos: subject.pos, seq, text });
        this.claims.set(subject.id, { ...grade, subject });
      }
      for (const { subject, key, due } of changes.checks) {
        if (due) this.due.set(`${subject.id} ${key}`, { subject, ...due });
        else this.due.delete(`${subject.id} ${key}`);
      }
    }
    this.head = head;
    return fates;
  }

  async publish(...drafts) {
    return (await this.commit([{ drafts, time: this.time++ }]))[0];
  }

  /** Records a read of every check that has had none, with `lookUp` as the system of record. */
  async readBack(lookUp) {
    this.time += 60_000;
    const drafts = [...this.due.values()]
      .filter(({ open }) => open)
      .map(({ subject, check }) => {
        const found = judgeState(check, lookUp(check.entity));
        return platformDraft('w', {
          type: 'verification',
          claim: subject.id,
          run: subject.event.run,
          check,
          ...found,
          read_at: isoTime(this.time),
          attempts: 1,
        });
      });
    await this.publish(...drafts);
  }

  /** Each claim's verdict, without the witnesses and wording that may follow the order of arrival. */
  verdicts() {
    const entries = [...this.claims].map(([id, { level, status, settled, missing, entity, findings }]) => [
      id,
      canonical({
        level,
        status,
        settled,
        missing,
        entity,
        findings: findings.map(({ code, contradicts }) => [code, contradicts]),
      }),
    ]);
    return Object.fromEntries(entries);
  }
}
