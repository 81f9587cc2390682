import { Controller } from '@nestjs/common';
import { provenanceRoutes } from '@readback/contracts';
import { toDot, toProv } from '@readback/domain';
import { type Call, Called, Route } from '../http/route';
import { Moments } from '../moments/moments';
import { Provenance } from './provenance';

@Controller()
export class ProvenanceController {
  constructor(
    private readonly provenance: Provenance,
    private readonly moments: Moments,
  ) {}

  @Route(provenanceRoutes.get)
  async get(@Called() { caller, params, query, reply }: Call<typeof provenanceRoutes.get>) {
    const graph = await this.provenance.around(
      caller,
      await this.moments.of(caller.workspace, query),
      params.id,
      query,
    );
    switch (query.format) {
      case 'json':
        return graph;
      case 'prov':
        return toProv(graph);
      case 'dot':
        reply.type('text/vnd.graphviz; charset=utf-8');
        return toDot(graph);
    }
  }
}
