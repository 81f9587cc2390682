import { Injectable } from '@nestjs/common';
import {
  type AnswerOf,
  type BodyOf,
  type DefinitionKind,
  type definitionRoutes,
  durationMs,
  fitsIn,
  isoTime,
  LIMITS,
  type QueryOf,
  ReadbackError,
  refuse,
  registryUri,
} from '@readback/contracts';
import { draftOf, type Publisher, type Recorded, ref } from '@readback/domain';
import { Database } from '@readback/platform';
import { Settings } from '../config/settings';
import { Ledger } from '../ledger/ledger';
import { collect } from '../ledger/rows';
import { passes } from '../schema/conditions';
import { Stream } from '../stream/stream';
import { type Moment, pageOfRows } from '../moments/moment';
import { type Applied, appliedIn, checkApplied } from './check-applied';
import { Registry } from './registry';

export { checkControls } from './check-applied';

type Routes = typeof definitionRoutes;

const versionOf = ({ kind, id, version }: Recorded<'definition'>['event']) => ({
  kind,
  id,
  version,
  registry_uri: registryUri(kind, id, version),
});

const present = ({ event, id, seq, recordedAt, publisher }: Recorded<'definition'>) => ({
  ...versionOf(event),
  definition: event.definition,
  entry: id,
  seq,
  recorded_at: isoTime(recordedAt),
  publisher,
});

@Injectable()
export class Definitions {
  constructor(
    private readonly database: Database,
    private readonly stream: Stream,
    private readonly settings: Settings,
  ) {}

  async apply(by: Publisher, moment: Moment, body: BodyOf<Routes['apply']>): Promise<AnswerOf<Routes['apply']>> {
    const applied = appliedIn(body);
    const measures = applied.some(({ kind }) => kind !== 'control');
    await checkApplied(applied, measures ? await Registry.at(this.database, moment) : new Registry());
    // Sequencing gives each its version.
    const drafts = applied.map(({ path, ...defined }) =>
      draftOf(by, { type: 'definition', id: defined.definition.id, version: 0, ...defined }),
    );
    const large = applied.find((_, at) => !fitsIn(drafts[at]!.text, LIMITS.eventBytes));
    if (large) throw refuse('invalid_definition', [{ path: large.path, message: 'must be at most 1 MiB' }]);

    const fates = drafts.length === 0 ? [] : await this.stream.enter(by.workspace, drafts);
    const entries = await collect(new Ledger(this.database, moment.ws).at<'definition'>(fates.map(({ seq }) => seq)));
    return {
      definitions: entries.map(({ event }, at) => ({ ...versionOf(event), changed: !fates[at]!.duplicate })),
      warnings: applied.flatMap((defined) => this.warningsFor(by.workspace, defined)),
    };
  }

  async list(moment: Moment, { kind, id, history, limit }: QueryOf<Routes['list']>): Promise<AnswerOf<Routes['list']>> {
    const entries = await new Ledger(this.database, moment.ws).ofType('definition', moment.seq + 1);
    const current = new Set(new Map(entries.map((entry) => [`${entry.event.kind} ${entry.event.id}`, entry])).values());
    const rows = entries.filter(
      (entry) =>
        passes(entry.event.kind, kind) &&
        passes(entry.event.id, id) &&
        (history || current.has(entry)) &&
        entry.seq > (moment.after?.[0] ?? -1),
    );
    return pageOfRows(moment, rows, limit, ({ seq }) => seq, present);
  }

  async get(moment: Moment, kind: DefinitionKind, id: string, version: number): Promise<AnswerOf<Routes['get']>> {
    const builtIn = new Registry().get(kind, id);
    if (builtIn?.version === version) return { kind, ...builtIn };
    const versions = new Ledger(this.database, moment.ws).referring<'definition'>(
      [ref.definition(kind, id)],
      moment.seq + 1,
    );
    const entry = (await collect(versions)).find(({ event }) => event.version === version);
    if (!entry) throw new ReadbackError('not_found', `no ${kind} has this id and version`);
    return present(entry);
  }

  private warningsFor(workspace: string, { kind, definition }: Applied): string[] {
    const { capabilities, sources } = this.settings.config;
    const lacks = `${definition.id}: this server's configuration has no`;
    if (kind === 'metric' && sources[definition.source]?.workspace !== workspace)
      return [`${lacks} source ${definition.source}, so it cannot be measured yet`];
    if (kind === 'template' && !definition.watermarks)
      return [`${definition.id}: it has no watermarks query, so each of its packets lists that as a known gap`];
    if (kind !== 'control') return [];
    const checks = definition.verification?.after ?? [];
    const unknown = checks
      .map(({ capability }) => capability)
      .filter((name) => capabilities[name]?.workspace !== workspace);
    const { id, valid_for } = definition;
    const late = checks.find(({ within }) => durationMs(within) >= durationMs(valid_for))?.within;
    return [
      ...new Set(unknown.map((name) => `${lacks} capability ${name}, so its claims cannot be verified yet`)),
      ...(late
        ? [
            `${id}: valid_for (${valid_for}) ends before the default within (${late}), so no mismatch can contradict a claim`,
          ]
        : []),
    ];
  }
}
