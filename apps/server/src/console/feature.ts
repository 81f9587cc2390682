import type { Feature } from '../feature';
import { ConsoleController } from './console.controller';
import { OverviewController } from './overview.controller';
import { Regrades } from './regrades';
import { Statistics } from './statistics';

export const consoleFeature: Feature = {
  controllers: [ConsoleController, OverviewController],
  api: [Statistics, Regrades],
};
