import { Controller } from '@nestjs/common';
import { definitionRoutes, ReadbackError } from '@readback/contracts';
import { readBody } from '../http/body';
import { type Call, Called, Route } from '../http/route';
import { Moments } from '../moments/moments';
import { Definitions } from './definitions';

@Controller()
export class DefinitionsController {
  constructor(
    private readonly definitions: Definitions,
    private readonly moments: Moments,
  ) {}

  @Route(definitionRoutes.apply)
  async apply(@Called() call: Call<typeof definitionRoutes.apply>) {
    const body = await readBody(call, 'invalid_definition');
    return this.definitions.apply(call.caller, await this.moments.of(call.caller.workspace), body);
  }

  @Route(definitionRoutes.list)
  async list(@Called() { caller, query }: Call<typeof definitionRoutes.list>) {
    return this.definitions.list(await this.moments.of(caller.workspace, query), query);
  }

  @Route(definitionRoutes.get)
  async get(@Called() { caller, params: { kind, id, version }, query }: Call<typeof definitionRoutes.get>) {
    if (kind === 'control' && caller.role === 'agent')
      throw new ReadbackError('forbidden', 'an agent key reads metrics, segments and templates, but no controls');
    return this.definitions.get(await this.moments.of(caller.workspace, query), kind, id, version);
  }
}
