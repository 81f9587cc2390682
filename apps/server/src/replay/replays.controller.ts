import { Controller } from '@nestjs/common';
import { replayRoutes } from '@readback/contracts';
import { readBody } from '../http/body';
import { type Call, Called, Route } from '../http/route';
import { Rebuilds } from './rebuilds';
import { Replays } from './replays';

type Routes = typeof replayRoutes;

@Controller()
export class ReplaysController {
  constructor(
    private readonly replays: Replays,
    private readonly rebuilds: Rebuilds,
  ) {}

  @Route(replayRoutes.start)
  async start(@Called() call: Call<Routes['start']>) {
    return this.replays.start(call.caller, await readBody(call));
  }

  @Route(replayRoutes.list)
  list(@Called() { caller, query }: Call<Routes['list']>) {
    return this.replays.list(caller.workspace, query);
  }

  @Route(replayRoutes.get)
  get(@Called() { caller, params, query }: Call<Routes['get']>) {
    return this.replays.get(caller.workspace, params.name, query);
  }

  @Route(replayRoutes.drop)
  drop(@Called() { caller, params }: Call<Routes['drop']>) {
    return this.replays.drop(caller, params.name);
  }

  @Route(replayRoutes.rebuild)
  rebuild(@Called() { caller }: Call<Routes['rebuild']>) {
    return this.rebuilds.start(caller.workspace);
  }

  @Route(replayRoutes.rebuilding)
  rebuilding(@Called() { caller }: Call<Routes['rebuilding']>) {
    return this.rebuilds.get(caller.workspace);
  }
}
