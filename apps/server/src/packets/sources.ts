import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Database } from '@readback/platform';
import { Settings } from '../config/settings';
import { Refusal } from '../definitions/sql/refusal';
import { Source } from './source';

/** The databases that can be measured. None is connected to before it is asked. */
@Injectable()
export class Sources implements OnApplicationShutdown {
  /** Readback's own database, on connections that no other request waits for. */
  readonly own: Source;
  private readonly configured: Map<string, Source>;

  constructor(
    private readonly settings: Settings,
    database: Database,
  ) {
    this.own = new Source('readback', database.url);
    const entries = Object.entries(settings.config.sources);
    this.configured = new Map(entries.map(([name, { url }]) => [name, new Source(name, url)]));
  }

  named(workspace: string, name: string): Source {
    const source = this.configured.get(name);
    if (source && this.settings.config.sources[name]!.workspace === workspace) return source;
    throw new Refusal('not_found', 'unknown_source', `the configuration gives this workspace no source ${name}`);
  }

  /** Without a name, the workspace's only source that allows exploring. */
  explorable(workspace: string, name: string | undefined): Source {
    const open = Object.entries(this.settings.config.sources)
      .filter(([, source]) => source.workspace === workspace && source.explore)
      .map(([key]) => key);
    if (name === undefined && open.length > 1)
      throw new Refusal('invalid_request', 'unknown_source', `source: name one of ${open.join(', ')}`);
    const chosen = name ?? open[0];
    if (chosen !== undefined && open.includes(chosen)) return this.named(workspace, chosen);
    const which = name === undefined ? 'no source' : `no source named ${name}`;
    throw new Refusal('forbidden', 'opt_in', `this workspace has ${which} that is configured with explore: true`);
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.all([this.own, ...this.configured.values()].map((source) => source.close()));
  }
}
