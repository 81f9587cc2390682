import {
  type Checkpoint,
  membersOf,
  ProofError,
  verifyCheckpoint,
  verifyConsistency,
  verifyReceipt,
} from '@readback/proof';
import { EXIT } from '../exit';
import { openInput } from '../input/open-input';
import { FileFault } from '../input/text';
import type { JsonOption } from '../options';
import { print, printJson, warn } from '../output/terminal';
import { type Line, readLines, smallText } from './lines';
import { headOf, noteOf, readSmall, readTrust, type Trust, unchecked } from './trust';

export interface VerifyOptions extends JsonOption {
  key: string;
  checkpoint?: string;
  consistency?: string;
}

const KNOWN_START = /^(\{|readback\/)/;
/** Only an export has `format` or `event` as a member of a line. Inside a receipt's strings their quotes are escaped. */
const EXPORT_LINE = /^\{.*"(format|event)":/s;

/** Holds a checkpoint to the one that was kept, and says so. */
async function link(shown: Checkpoint, { kept }: Trust, proofFile: string | undefined): Promise<string[]> {
  if (!kept) return [];
  if (proofFile === undefined && kept.size !== shown.size) {
    const sizes = [kept.size, shown.size].sort((a, b) => a - b).join(' ');
    throw new Error(
      `the two checkpoints differ in size: pass --consistency with what "readback log consistency ${sizes}" gives`,
    );
  }
  const given = proofFile === undefined ? { proof: [] } : membersOf(await readSmall(proofFile), proofFile);
  verifyConsistency(kept, shown, given.proof);
  return [`It is consistent with the kept checkpoint of size ${kept.size}.`];
}

/** A receipt nests no object, so it has one colon outside its strings for each member. */
function receiptIn(text: string, { key }: Trust) {
  const members = membersOf(text, 'the receipt');
  const proven = verifyReceipt(members, key);
  const outsideStrings = text.replace(/\\./gs, '').replace(/"[^"]*"/g, '');
  if (outsideStrings.split(':').length - 1 !== Object.keys(members).length)
    throw new ProofError('malformed', 'the receipt repeats a member, and only the last is proven');
  return proven;
}

async function verifySmall(text: string, trust: Trust, { json, consistency }: VerifyOptions): Promise<void> {
  const { entry, checkpoint } = text.startsWith('{')
    ? receiptIn(text, trust)
    : { entry: undefined, checkpoint: verifyCheckpoint(noteOf(text), trust.key) };
  const linked = await link(checkpoint, trust, consistency);
  const not_checked = unchecked(trust, [`any ${entry ? 'other ' : ''}entry, or any grade: those need an export`]);
  if (json)
    return printJson({ ok: true, kind: entry ? 'receipt' : 'checkpoint', ...headOf(checkpoint), entry, not_checked });
  const log = `${checkpoint.origin}, signed at size ${checkpoint.size}`;
  const proven = entry
    ? [
        `The receipt holds: this is seq ${entry.seq} of ${log}.`,
        `  Id         ${entry.id}`,
        `  Recorded   ${entry.recorded_at}`,
        `  Publisher  ${entry.publisher} (${entry.role})`,
        `  Event      ${JSON.stringify(entry.event)}`,
      ]
    : [`The checkpoint holds: ${log}.`];
  print(...proven, ...linked, ...not_checked.map((what) => `Not checked: ${what}.`));
}

async function* after(first: Line[], rest: AsyncIterable<Line[]>): AsyncGenerator<Line[]> {
  yield first;
  yield* rest;
}

async function verifyFile(file: string, pages: AsyncGenerator<Line[]>, options: VerifyOptions): Promise<void> {
  if (options.consistency !== undefined && options.checkpoint === undefined)
    throw new Error('--consistency needs --checkpoint');
  const trust = await readTrust(options);
  const first = await pages.next();
  if (first.done) throw new ProofError('incomplete', 'the file is empty');
  const [header, ...lines] = first.value;
  if (!KNOWN_START.test(header!.text))
    throw new ProofError(
      'malformed',
      `line ${header!.number} is not the start of a receipt, an export or a checkpoint`,
    );
  if (!EXPORT_LINE.test(header!.text)) return verifySmall(await smallText(pages, file, first.value), trust, options);
  if (options.consistency !== undefined) throw new Error('an export needs no --consistency');
  const { verifyExport } = await import('./verify-export');
  await verifyExport(header!.text, after(lines, pages), trust, options.json ?? false);
}

export async function verify(file: string, options: VerifyOptions): Promise<void> {
  const pages = readLines(await openInput(file));
  const verified = verifyFile(file, pages, options).finally(() => pages.return(undefined));
  await verified.catch((error: unknown) => {
    if (!(error instanceof ProofError || error instanceof FileFault)) throw error;
    process.exitCode = EXIT.negative;
    const code = error instanceof ProofError ? error.code : 'malformed';
    if (options.json) printJson({ ok: false, code, message: error.message });
    else warn(`The check failed: ${error.message}.`);
  });
}
