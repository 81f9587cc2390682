import type { DynamicModule, Provider } from '@nestjs/common';
import { Database } from '@readback/platform';
import { Installation } from './config/installation';
import { Settings } from './config/settings';
import type { Feature } from './feature';
import { routesOf } from './http/routes-of';
import { Metrics } from './telemetry/metrics';
import { Api } from './operations/openapi';
import { OperationsController } from './operations/operations.controller';
import { OBJECTS, type Storage } from './storage';

class ReadbackModule {}

/** The Nest module of a process: each feature's parts for the process's roles. */
export function applicationModule(
  settings: Settings,
  features: Feature[],
  storage: Storage,
  metrics: Metrics,
  version: string,
): DynamicModule {
  const roles = [...settings.roles];
  const controllers = [
    OperationsController,
    ...features.flatMap((feature) => (roles.includes('api') && feature.controllers) || []),
  ];
  const given: Provider[] = [
    { provide: Settings, useValue: settings },
    { provide: Database, useValue: storage.database },
    { provide: OBJECTS, useValue: storage.objects },
    { provide: Installation, useValue: storage.installation },
    { provide: Metrics, useValue: metrics },
    { provide: Api, useValue: new Api(routesOf(controllers), version) },
  ];
  const made = features.flatMap((feature) => [
    ...(feature.providers ?? []),
    ...roles.flatMap((role) => feature[role] ?? []),
  ]);
  return { module: ReadbackModule, controllers, providers: [...given, ...new Set(made)] };
}
