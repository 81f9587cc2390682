import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import type { Reading } from '@readback/domain';
import { Database } from '@readback/platform';
import type { Capability } from '../config/config-file';
import { Installation } from '../config/installation';
import { Settings } from '../config/settings';
import type { Lease } from './due-checks';
import { apiMethod } from './methods/api';
import { eventMethod } from './methods/event';
import { fixtureMethod } from './methods/fixture';
import { causeOf, type Method } from './methods/method';
import { sqlMethod } from './methods/sql';
import { toolResultMethod } from './methods/tool-result';

export interface Reader {
  config: Capability;
  /** Never rejects: a failure is a reading that says nothing. */
  read(entity: string, lease: Lease): Promise<Reading>;
}

/** The systems of record in the operator's configuration. */
@Injectable()
export class Capabilities implements OnApplicationShutdown {
  private readonly methods: Method[] = [];
  private readonly readers = new Map<string, Reader>();

  constructor(
    private readonly settings: Settings,
    private readonly database: Database,
    private readonly installation: Installation,
  ) {
    for (const [name, config] of Object.entries(settings.config.capabilities)) {
      const method = this.methodOf(config);
      this.methods.push(method);
      this.readers.set(name, {
        config,
        read: (entity, lease) => method.read(entity, lease).catch((error: unknown) => ({ unknown: causeOf(error) })),
      });
    }
  }

  find(workspace: string, name: string): Reader | undefined {
    const reader = this.readers.get(name);
    return reader?.config.workspace === workspace ? reader : undefined;
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.all(this.methods.map(async (method) => method.close?.()));
  }

  private methodOf(config: Capability): Method {
    switch (config.method) {
      case 'api':
        return apiMethod(config, this.database, this.installation);
      case 'sql':
        return sqlMethod(config, this.settings.config.sources[config.source]!.url);
      case 'fixture':
        return fixtureMethod(config);
      case 'event':
        return eventMethod(config, this.database);
      case 'tool_result':
        return toolResultMethod(this.database);
    }
  }
}
