import { Controller } from '@nestjs/common';
import { definitionRoutes } from '@readback/contracts';
import { readBody } from '../http/body';
import { type Call, Called, Route } from '../http/route';
import { Moments } from '../views/moments';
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
    return this.definitions.apply(call.caller, (await this.moments.of(call.caller.workspace)).ws, body);
  }

  @Route(definitionRoutes.list)
  async list(@Called() { caller, query }: Call<typeof definitionRoutes.list>) {
    return this.definitions.list(await this.moments.of(caller.workspace, query), query);
  }
}
