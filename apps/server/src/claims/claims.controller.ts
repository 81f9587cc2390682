import { Controller } from '@nestjs/common';
import { type AsOf, claimRoutes } from '@readback/contracts';
import { type Call, Called, departure, Route } from '../http/route';
import { Commits } from '../views/commits';
import { Moments } from '../moments/moments';
import { Claims, found } from './claims';
import { VerifyAgain } from './verify-again';

type Routes = typeof claimRoutes;

@Controller()
export class ClaimsController {
  constructor(
    private readonly claims: Claims,
    private readonly moments: Moments,
    private readonly commits: Commits,
    private readonly verifyAgain: VerifyAgain,
  ) {}

  @Route(claimRoutes.list)
  async list(@Called() { caller, query }: Call<Routes['list']>) {
    return this.claims.list(await this.moments.of(caller.workspace, query), query);
  }

  @Route(claimRoutes.get)
  async get(@Called() call: Call<Routes['get']>) {
    const { caller, params, query } = call;
    const read = () => this.read(caller.workspace, params.id, query);
    // The past does not change, so only the present is worth waiting on.
    if (!query.wait || (query.as_of ?? query.as_of_seq ?? query.view) !== undefined) return read();
    return this.commits.until(caller.workspace, query.wait, read, (claim) => claim.settled, departure(call));
  }

  @Route(claimRoutes.history)
  async history(@Called() { caller, params, query }: Call<Routes['history']>) {
    return this.claims.history(await this.moments.of(caller.workspace, query), params.id, query.limit);
  }

  @Route(claimRoutes.verify)
  async verify(@Called() call: Call<Routes['verify']>) {
    const { caller, params, query, reply } = call;
    if (!(await this.verifyAgain.request(caller, params.id, query.wait, departure(call)))) reply.code(202);
    return this.read(caller.workspace, params.id);
  }

  private async read(workspace: string, id: string, asOf?: AsOf) {
    const moment = await this.moments.of(workspace, asOf);
    return { ...found(await this.claims.find(moment, id)), ...moment.completeness };
  }
}
