import { Controller } from '@nestjs/common';
import { overviewRoutes } from '@readback/contracts';
import { type Call, Called, Route } from '../http/route';
import { Moments } from '../moments/moments';
import { Regrades } from './regrades';
import { Statistics } from './statistics';

type Routes = typeof overviewRoutes;

@Controller()
export class OverviewController {
  constructor(
    private readonly moments: Moments,
    private readonly statistics: Statistics,
    private readonly regrades: Regrades,
  ) {}

  @Route(overviewRoutes.get)
  async get(@Called() { caller, query }: Call<Routes['get']>) {
    return this.statistics.overview(await this.moments.of(caller.workspace, query), query.last);
  }

  @Route(overviewRoutes.regraded)
  async regraded(@Called() { caller, query }: Call<Routes['regraded']>) {
    return this.regrades.since(await this.moments.of(caller.workspace, query), query.since_seq, query.limit);
  }
}
