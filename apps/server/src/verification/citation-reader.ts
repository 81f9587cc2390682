import { Injectable } from '@nestjs/common';
import type { CitationCheck, Json } from '@readback/contracts';
import type { Judgement } from '@readback/domain';
import { Database } from '@readback/platform';
import { Ledger } from '../ledger/ledger';
import type { Lease } from './due-checks';

const folded = (text: string) => text.normalize('NFKC').replace(/\s+/g, ' ').trim();

const textsOf = (value: Json): string[] =>
  typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsOf) : [String(value)];

/** Reads whether a cited source holds a text. */
@Injectable()
export class CitationReader {
  constructor(private readonly database: Database) {}

  async read({ ws }: Lease, { source, contains }: CitationCheck): Promise<Judgement & { expired?: true }> {
    const entry = 'event' in source ? await new Ledger(this.database, ws).byId(source.event) : undefined;
    if (!entry) return { outcome: 'inconclusive', reason: 'the source cannot be read' };
    const wanted = folded(contains);
    const holds = [entry.text, ...textsOf(entry.event as Json)].some((text) => folded(text).includes(wanted));
    return holds ? { outcome: 'match' } : { outcome: 'mismatch', reason: 'the text is not in the source' };
  }
}
