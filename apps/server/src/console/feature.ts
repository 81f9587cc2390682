import type { Feature } from '../feature';
import { ConsoleController } from './console.controller';
import { OverviewController } from './overview.controller';
import { Regrades } from './regrades';
import { Statistics } from './statistics';
import { Tallies } from './tallies';

export const consoleFeature: Feature = {
  controllers: [ConsoleController, OverviewController],
  api: [Statistics, Tallies, Regrades],
};
