import { messageOf } from '@readback/contracts';

/** What is judged, and what is counted for it. */
export const RULES = {
  once: 'Events that are there exactly once, as acknowledged',
  refused: 'Conflicts that left one refusal',
  order: 'Entries with a dense seq and a time that never goes back',
  invented: 'Entries that somebody sent',
  artifacts: 'Artifacts whose bytes come back',
  grades: "Conversations whose grades equal the model's",
  outage: 'Conclusive reads that say what the bank did',
  due: 'Due checks that were read',
  past: 'As-of answers that still hold',
  watermarks: 'Watermarks that were kept',
  receipts: 'Receipts that still hold',
  checkpoints: 'Checkpoints that are consistent',
  audit: 'Workspaces that pass "readback audit"',
  answers: 'Answers that are a success, or ask for a retry',
  recovery: 'Recoveries without a crash, and without help',
} as const;

export type Rule = keyof typeof RULES;

export class Tally {
  readonly judged = new Map<Rule, number>();
  readonly objections: { rule: Rule; message: string }[] = [];

  /** Counts one case, with the objection to it if there is one. */
  note(rule: Rule, objection?: string | false): void {
    this.judged.set(rule, (this.judged.get(rule) ?? 0) + 1);
    if (objection) this.objections.push({ rule, message: objection });
  }

  /** A case that throws is an objection too. */
  async attempt(rule: Rule, what: string, judge: () => Promise<string | false | void> | string | false): Promise<void> {
    try {
      const objection = await judge();
      this.note(rule, objection ? `${what}: ${objection}` : undefined);
    } catch (error) {
      this.note(rule, `${what}: ${messageOf(error)}`);
    }
  }
}
