import { Controller } from '@nestjs/common';
import { accessRoutes } from '@readback/contracts';
import { readBody } from '../http/body';
import { type Call, Called, Route } from '../http/route';
import { Moments } from '../moments/moments';
import { Keys } from './keys';
import { Workspaces } from './workspaces';

type Routes = typeof accessRoutes;

@Controller()
export class AccessController {
  constructor(
    private readonly keys: Keys,
    private readonly workspaces: Workspaces,
    private readonly moments: Moments,
  ) {}

  @Route(accessRoutes.whoami)
  whoami(@Called() { caller }: Call<Routes['whoami']>) {
    return { id: caller.keyId, workspace: caller.workspace, name: caller.publisher, role: caller.role };
  }

  @Route(accessRoutes.createKey)
  async createKey(@Called() call: Call<Routes['createKey']>) {
    const { name, role } = await readBody(call);
    return this.keys.create(call.caller, name, role);
  }

  @Route(accessRoutes.listKeys)
  async listKeys(@Called() { caller, query }: Call<Routes['listKeys']>) {
    return this.keys.list(await this.moments.of(caller.workspace, query), query.limit);
  }

  @Route(accessRoutes.revokeKey)
  revokeKey(@Called() { caller, params }: Call<Routes['revokeKey']>) {
    return this.keys.revoke(caller, params.id);
  }

  @Route(accessRoutes.createWorkspace)
  async createWorkspace(@Called() call: Call<Routes['createWorkspace']>) {
    const { name } = await readBody(call);
    return { name, key: await this.workspaces.create(call.caller, name) };
  }
}
