import { Controller } from '@nestjs/common';
import { packetRoutes } from '@readback/contracts';
import { readBody } from '../http/body';
import { type Call, Called, Route } from '../http/route';
import { Moments } from '../moments/moments';
import { Explorer } from './explorer';
import { Packets } from './packets';
import { Recordings } from './recordings';

type Routes = typeof packetRoutes;

@Controller()
export class PacketsController {
  constructor(
    private readonly packets: Packets,
    private readonly recordings: Recordings,
    private readonly explorer: Explorer,
    private readonly moments: Moments,
  ) {}

  @Route(packetRoutes.templates)
  async templates(@Called() { caller, query }: Call<Routes['templates']>) {
    return this.packets.templates(await this.moments.of(caller.workspace, query), query);
  }

  @Route(packetRoutes.measure)
  async measure(@Called() call: Call<Routes['measure']>) {
    return this.packets.measure(call.caller, await readBody(call));
  }

  @Route(packetRoutes.list)
  async list(@Called() { caller, query }: Call<Routes['list']>) {
    return this.recordings.list(await this.moments.of(caller.workspace, query), query);
  }

  @Route(packetRoutes.get)
  async get(@Called() { caller, params, query }: Call<Routes['get']>) {
    const moment = await this.moments.of(caller.workspace, query);
    return { ...(await this.recordings.get(moment, params.id)), ...moment.completeness };
  }

  @Route(packetRoutes.rerun)
  rerun(@Called() { caller, params }: Call<Routes['rerun']>) {
    return this.packets.rerun(caller, params.id);
  }

  @Route(packetRoutes.reruns)
  async reruns(@Called() { caller, params, query }: Call<Routes['reruns']>) {
    return this.recordings.reruns(await this.moments.of(caller.workspace, query), params.id, query.limit);
  }

  @Route(packetRoutes.explore)
  async explore(@Called() call: Call<Routes['explore']>) {
    return this.explorer.explore(call.caller, await readBody(call));
  }
}
