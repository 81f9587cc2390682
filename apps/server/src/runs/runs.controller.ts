import { Controller } from '@nestjs/common';
import { runRoutes } from '@readback/contracts';
import { type Call, Called, Route } from '../http/route';
import { Moments } from '../moments/moments';
import { Runs } from './runs';

@Controller()
export class RunsController {
  constructor(
    private readonly runs: Runs,
    private readonly moments: Moments,
  ) {}

  @Route(runRoutes.list)
  async list(@Called() { caller, query }: Call<typeof runRoutes.list>) {
    return this.runs.list(await this.moments.of(caller.workspace, query), query);
  }

  @Route(runRoutes.get)
  async get(@Called() { caller, params, query }: Call<typeof runRoutes.get>) {
    return this.runs.report(await this.moments.of(caller.workspace, query), params.run);
  }
}
