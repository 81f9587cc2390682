import { type Citation, type ItemInput, messageOf } from '@readback/contracts';
import { type Readback, RequestError } from '@readback/sdk';
import pLimit from 'p-limit';
import { uploadFile } from '../artifact/put';
import { connect } from '../connect';
import { warn } from '../output/terminal';

export interface Attachment {
  path: string;
  label: string;
  media_type: string;
}

type Outcome = Pick<ItemInput<'result'>, 'ok' | 'output' | 'event_ts'>;

/** Whoever waits for the command should not wait long for Readback. */
const PATIENCE = { retryMs: 10_000, timeoutMs: 15_000 };
const UPLOADS_AT_ONCE = 4;
/** So that the result stays within the event limit. Further files are found by their run. */
const CITED_FILES = 1_000;
const NAMED_CHARACTERS = 100;

/** The record of one command. It reports its own failures on stderr, and never throws. */
export class Receipt {
  private client?: Readback;
  private readonly begun: Promise<boolean>;

  /** The action goes out at once: if the result never follows, an earlier success must not stand as the latest. */
  constructor(private readonly action: ItemInput<'action'> & { run: string }) {
    this.begun = this.publish([action]).then(
      () => true,
      () => false,
    );
  }

  /** Tells whether the result was recorded. */
  async end(outcome: Outcome, attachments: Attachment[]): Promise<boolean> {
    const { name, arguments: _, ...call } = this.action;
    try {
      if (!(await this.begun)) await this.publish([this.action]);
      const cites = (await this.upload(attachments)).slice(0, CITED_FILES);
      await this.publish([{ ...call, ...outcome, type: 'result', cites: cites.length > 0 ? cites : undefined }]);
      return true;
    } catch (error) {
      warn(`readback: the command was not recorded: ${messageOf(error)}`);
      return false;
    }
  }

  private async publish(items: ItemInput[]): Promise<void> {
    const [rejected] = (await (this.client ??= connect(PATIENCE)).publish(items)).rejected;
    if (rejected) throw new Error(rejected.message);
  }

  /** The result is worth recording without its files, so a failure here only leaves some out. */
  private async upload(attachments: Attachment[]): Promise<Citation[]> {
    const { run, call_id } = this.action;
    let isAway = false;
    const cites = await pLimit(UPLOADS_AT_ONCE).map(attachments, async ({ path, label, media_type }) => {
      const name = `${call_id}/${label.slice(-NAMED_CHARACTERS).replace(/[\p{Cc}\p{Cs}]/gu, '_')}`;
      try {
        if (isAway) return [];
        return { artifact: (await uploadFile(this.client!, path, { name, media_type, run })).sha256, label };
      } catch (error) {
        isAway ||= error instanceof RequestError && error.retryable;
        warn(`readback: ${label} was not stored${isAway ? ', nor any later file' : ''}: ${messageOf(error)}`);
        return [];
      }
    });
    return cites.flat();
  }
}
