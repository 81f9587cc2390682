import { Injectable } from '@nestjs/common';
import {
  type AnswerOf,
  type BodyOf,
  type ControlDefinition,
  type definitionRoutes,
  type Fault,
  fitsIn,
  isoTime,
  LIMITS,
  type QueryOf,
  ReadbackError,
  refuse,
  registryUri,
} from '@readback/contracts';
import { compileControl, draftOf, type Publisher } from '@readback/domain';
import { Database } from '@readback/platform';
import { Settings } from '../config/settings';
import { Ledger } from '../ledger/ledger';
import { collect } from '../ledger/rows';
import { passes } from '../schema/conditions';
import { Stream } from '../stream/stream';
import { type Moment, pageOfRows } from '../views/moment';

type Routes = typeof definitionRoutes;

/** Throws an `invalid_definition` that names every fault of every control. */
export function checkControls(controls: ControlDefinition[]): void {
  const ids = new Set<string>();
  const faults = controls.flatMap((control, at): Fault[] => {
    if (ids.has(control.id)) return [{ path: ['controls', at, 'id'], message: `${control.id} is defined twice` }];
    ids.add(control.id);
    try {
      compileControl(control, 0, ['controls', at]);
      return [];
    } catch (error) {
      if (error instanceof ReadbackError && error.faults) return error.faults;
      throw error;
    }
  });
  if (faults.length > 0) throw refuse('invalid_definition', faults);
}

@Injectable()
export class Definitions {
  constructor(
    private readonly database: Database,
    private readonly stream: Stream,
    private readonly settings: Settings,
  ) {}

  async apply(by: Publisher, ws: number, { controls }: BodyOf<Routes['apply']>): Promise<AnswerOf<Routes['apply']>> {
    checkControls(controls);
    // Sequencing gives each its version.
    const drafts = controls.map((definition) =>
      draftOf(by, { type: 'definition', kind: 'control', id: definition.id, version: 0, definition }),
    );
    const large = drafts.findIndex(({ text }) => !fitsIn(text, LIMITS.eventBytes));
    if (large >= 0)
      throw refuse('invalid_definition', [{ path: ['controls', large], message: 'must be at most 1 MiB' }]);

    const fates = drafts.length === 0 ? [] : await this.stream.enter(by.workspace, drafts);
    const entries = await collect(new Ledger(this.database, ws).at<'definition'>(fates.map(({ seq }) => seq)));
    return {
      definitions: entries.map(({ event: { kind, id, version } }, at) => ({
        kind,
        id,
        version,
        registry_uri: registryUri(kind, id, version),
        changed: !fates[at]!.duplicate,
      })),
      warnings: controls.flatMap((control) => this.warningsFor(by.workspace, control)),
    };
  }

  async list(moment: Moment, { id, history, limit }: QueryOf<Routes['list']>): Promise<AnswerOf<Routes['list']>> {
    const entries = await new Ledger(this.database, moment.ws).ofType('definition', moment.seq + 1);
    const current = new Set(new Map(entries.map((entry) => [`${entry.event.kind} ${entry.event.id}`, entry])).values());
    const rows = entries.filter(
      (entry) => passes(entry.event.id, id) && (history || current.has(entry)) && entry.seq > (moment.after?.[0] ?? -1),
    );
    return pageOfRows(
      moment,
      rows,
      limit,
      ({ seq }) => seq,
      ({ event: { type, ...version }, id: entry, seq, recordedAt, publisher }) => ({
        ...version,
        registry_uri: registryUri(version.kind, version.id, version.version),
        entry,
        seq,
        recorded_at: isoTime(recordedAt),
        publisher,
      }),
    );
  }

  private warningsFor(workspace: string, { id, verification }: ControlDefinition): string[] {
    return [...new Set(verification?.after.map(({ capability }) => capability))]
      .filter((capability) => this.settings.config.capabilities[capability]?.workspace !== workspace)
      .map(
        (capability) =>
          `${id}: this server's configuration has no capability ${capability}, so its claims cannot be verified yet`,
      );
  }
}
