import { Controller } from '@nestjs/common';
import { evidenceRoutes } from '@readback/contracts';
import { type Call, Called, Route } from '../http/route';
import { Moments } from '../moments/moments';
import { Trail } from './trail';

type Routes = typeof evidenceRoutes;

@Controller()
export class TrailController {
  constructor(
    private readonly trail: Trail,
    private readonly moments: Moments,
  ) {}

  @Route(evidenceRoutes.list)
  async list(@Called() { caller, query }: Call<Routes['list']>) {
    return this.trail.list(caller, await this.moments.of(caller.workspace, query), query);
  }

  @Route(evidenceRoutes.get)
  async get(@Called() { caller, params, query }: Call<Routes['get']>) {
    const moment = await this.moments.of(caller.workspace, query);
    return { ...(await this.trail.get(caller, moment, params.id)), ...moment.completeness };
  }
}
