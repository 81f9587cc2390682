import { isoTime, momentOf, name, timestampFault, validate } from '@readback/contracts';
import type { Readback } from '@readback/sdk';
import { z } from 'zod';
import { connect } from '../connect';
import { EXIT } from '../exit';
import type { JsonOption } from '../options';
import { publishAll, type Totals } from '../publisher';
import { Importer, type ImporterOptions, placeOf, type Source } from './importer';
import { Tally } from './tally';

export type ImportOptions = ImporterOptions & JsonOption;

const names = z.object({ '--agent': name.optional(), '--run': name.optional() });

/** One spelling for each instant, since the time is part of every event's identity. */
function timeOf(text: string): string {
  const instant = momentOf(text, 'start');
  if (Number.isNaN(instant)) throw new Error(`--at: ${timestampFault(text)}`);
  return isoTime(instant);
}

/** A failed upload stops the import, so that no item cites what is not there. */
async function* uploading({ artifacts }: Readback, sources: AsyncIterable<Source>): AsyncGenerator<Source> {
  for await (const { artifact, ...source } of sources) {
    if (artifact) await artifacts.put(artifact.bytes, { media_type: artifact.mediaType });
    yield source;
  }
}

export async function importFiles(files: string[], { json, format, agent, run, at }: ImportOptions): Promise<void> {
  validate(names, { '--agent': agent, '--run': run });
  const options = { format, agent, run, at: at === undefined ? undefined : timeOf(at) };
  const client = connect();
  const tally = new Tally();
  let totals: Totals | undefined;
  try {
    totals = await publishAll(client, uploading(client, new Importer(client, options, tally).sources(files)), {
      onAccepted: ({ item }) => tally.accept(item),
      onRejected: (source, { message }) => tally.refuse(placeOf(source), message),
      onProgress: (_last, soFar) => (totals = soFar),
    });
  } finally {
    // What went in before a fault is still told.
    if (totals) tally.report(totals, json);
  }
  if (tally.unusedCount > 0) process.exitCode = EXIT.negative;
}
