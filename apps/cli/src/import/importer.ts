import { stat } from 'node:fs/promises';
import {
  isoTime,
  type ItemInput,
  type Json,
  LIMITS,
  messageOf,
  type MovedValue,
  moveLargeValue,
  parseItem,
} from '@readback/contracts';
import {
  type Conversation,
  junitItems,
  type JunitReport,
  readJunit,
  type RunOptions,
  TraceTranslator,
  type TranscriptFormat,
  translateConversation,
  type TranslatedRun,
  type Translation,
} from '@readback/formats';
import type { Readback } from '@readback/sdk';
import { type Input, openInput } from '../input/open-input';
import { readJson } from '../input/read-json';
import { readText } from '../input/text';
import { progressBar } from '../output/progress';
import { records } from './records';
import { sniff } from './sniff';
import type { Tally } from './tally';

export interface ImporterOptions extends RunOptions {
  format?: TranscriptFormat | 'otlp' | 'junit';
}

export interface Source {
  item: ItemInput;
  where: string;
  /** A value that was too large for the item. It must be uploaded first. */
  artifact?: MovedValue['artifact'];
}

/** Why the server would refuse an item. Known beforehand, so that a run which lacks a call is never ended. */
function faultOf(item: ItemInput): string | undefined {
  try {
    parseItem(item);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** Turns files into items, in the order in which they must be published. */
export class Importer {
  private readonly traces: TraceTranslator;
  private readonly reports: { report: JunitReport; name: string; writtenAt: number }[] = [];
  /** With `--run`, the one conversation waits until it is known to be the only one. */
  private named?: { run: TranslatedRun; where: string };

  constructor(
    private readonly client: Readback,
    private readonly options: ImporterOptions,
    private readonly tally: Tally,
  ) {
    this.traces = new TraceTranslator(options.agent);
  }

  async *sources(files: string[]): AsyncGenerator<Source, void> {
    const { format } = this.options;
    try {
      for (const file of files) {
        const { isXml, input } = await sniff(await openInput(file));
        if (format === 'junit' || (isXml && !format)) await this.readReport(file, input);
        else yield* this.readRecords(input, format);
      }
    } finally {
      yield* this.usable(this.traces.finish(), 'traces');
    }
    if (this.named) await this.checkRunIsFree(this.named.run);
    yield* this.testRun();
    if (this.named) yield* this.run(this.named.run, this.named.where);
  }

  private async *readRecords(input: Input, format?: TranscriptFormat | 'otlp'): AsyncGenerator<Source, void> {
    const bar = progressBar(input.name, input.size);
    const expected =
      format === 'otlp' ? 'an OTLP trace request' : `a conversation${format ? '' : ' or an OTLP trace request'}`;
    let found = 0;
    try {
      for await (const record of records(readJson(input), input.name, format)) {
        if (record.kind === 'unknown') {
          this.tally.refuse(record.where, `not ${expected}`);
          continue;
        }
        found++;
        if (record.kind === 'traces') yield* this.request(record.request, record.where);
        else yield* this.conversation(record.conversation, record.where);
        bar.update(record.offset);
      }
    } finally {
      bar.stop();
    }
    if (found === 0) {
      const hint = format === 'otlp' ? '"resourceSpans"' : 'a list of messages, alone or under "messages" or "traj"';
      throw new Error(`${input.name}: nothing in it is ${expected}. Expected ${hint}`);
    }
  }

  private *request(request: Json, where: string): Generator<Source> {
    if (this.options.run || this.options.at) {
      throw new Error(`${where}: spans have their own runs and times, so --run and --at do not apply`);
    }
    const translation = this.attempt(where, () => this.traces.add(request));
    if (translation) yield* this.noted(translation, where);
  }

  private *conversation(conversation: Conversation, where: string): Generator<Source> {
    const run = this.attempt(where, () => translateConversation(conversation, this.options));
    if (!run) return;
    if (!this.options.run) return yield* this.run(run, where);
    if (this.named) throw new Error(`${where}: a second conversation, but --run names only one. Leave --run out`);
    this.named = { run, where };
  }

  private *run(run: TranslatedRun, where: string): Generator<Source, void> {
    const before = this.tally.unusedCount;
    yield* this.noted(run, where);
    const reason = 'a call may be missing from it, so no claim in it is accused of having none';
    if (run.end && this.tally.unusedCount === before) yield { item: run.end, where };
    else this.tally.refuse(where, `the run ${run.run} is left open: ${reason}`);
  }

  private async checkRunIsFree({ run, digest }: TranslatedRun): Promise<void> {
    const [first] = (await this.client.events.list({ run, type: 'turn', limit: 1 })).items;
    if (first && first.event.type === 'turn' && first.event.metadata?.conversation_sha256 !== digest) {
      throw new Error(`the run ${run} holds another conversation, or this one with another --agent or --at`);
    }
  }

  private async readReport(path: string, input: Input): Promise<void> {
    const { name } = input;
    if (!this.options.run) throw new Error(`${name}: a JUnit report needs --run, the run that the tests belong to`);
    const xml = await readText(input, LIMITS.junitBytes);
    const writtenAt = path === '-' ? Date.now() : (await stat(path)).mtimeMs;
    try {
      this.reports.push({ report: readJunit(xml), name, writtenAt });
    } catch (cause) {
      throw new Error(`${name}: ${messageOf(cause)}`, { cause });
    }
  }

  private *testRun(): Generator<Source> {
    const { run, agent, at } = this.options;
    if (!run || !this.reports[0]) return;
    const writtenAt = isoTime(this.reports.reduce((latest, { writtenAt }) => Math.max(latest, writtenAt), 0));
    const reports = this.reports.map(({ report }) => report);
    yield* this.usable(junitItems(reports, { run, agent, at, writtenAt }), this.reports[0].name);
  }

  /** One record that cannot be translated does not stop those after it. */
  private attempt<T>(where: string, translate: () => T): T | undefined {
    try {
      return translate();
    } catch (error) {
      this.tally.refuse(where, messageOf(error));
      return undefined;
    }
  }

  private *noted({ items, unused, skipped }: Translation, where: string): Generator<Source> {
    for (const part of unused) this.tally.refuse(`${where}, ${part.where}`, part.reason);
    for (const what of skipped) this.tally.skip(what);
    yield* this.usable(items, where);
  }

  private *usable(items: ItemInput[], where: string): Generator<Source> {
    for (const item of items) {
      const fault = faultOf(item);
      if (fault) this.tally.refuse(placeOf({ item, where }), fault);
      else yield { item, where, ...moveLargeValue(item) };
    }
  }
}

export const placeOf = ({ item, where }: Source): string =>
  `${where}, ${item.type}${'call_id' in item ? ` ${item.call_id}` : 'turn' in item ? ` ${item.turn}` : ''}`;
