import { Injectable } from '@nestjs/common';
import {
  type BodyOf,
  type EventOf,
  instantOf,
  type Packet,
  type PacketRerun,
  type packetRoutes,
  type Page,
  type QueryOf,
  type TemplateSummary,
} from '@readback/contracts';
import type { Publisher } from '@readback/domain';
import { Database } from '@readback/platform';
import { CLAIM_OUTCOMES } from '../definitions/built-in';
import { parametersOf } from '../definitions/parameters';
import { partsOf, Registry } from '../definitions/registry';
import { Refusal } from '../definitions/sql/refusal';
import { type Moment, pageOfRows } from '../moments/moment';
import { Moments } from '../moments/moments';
import { differences } from './differences';
import { Measurer } from './measurer';
import { present, Recordings } from './recordings';
import { labelsOf, requesterOf, Requests } from './requests';

type Routes = typeof packetRoutes;

const LISTED_DIFFERENCES = 200;

@Injectable()
export class Packets {
  constructor(
    private readonly database: Database,
    private readonly moments: Moments,
    private readonly measurer: Measurer,
    private readonly requests: Requests,
    private readonly recordings: Recordings,
  ) {}

  async templates(
    moment: Moment,
    { limit }: Pick<QueryOf<Routes['templates']>, 'limit'>,
  ): Promise<Page<TemplateSummary>> {
    const registry = await Registry.at(this.database, moment);
    const seqOf = ({ id }: { id: string }) => registry.entryOf('template', id)?.seq ?? -1;
    const rows = registry.templates().filter((template) => seqOf(template) > (moment.after?.[0] ?? -Infinity));
    return pageOfRows(moment, rows, limit, seqOf, ({ definition, ...template }) => {
      const { id, version, definition: metric } = registry.get('metric', definition.metric)!;
      return {
        ...template,
        description: definition.description,
        built_in: template.id === CLAIM_OUTCOMES,
        metric: { id, version, unit: metric.unit, description: metric.description },
        parameters: parametersOf(definition),
        segments: definition.segments,
        counterchecks: definition.counterchecks.map((check) => check.metric),
      };
    });
  }

  async measure(by: Publisher, request: BodyOf<Routes['measure']>): Promise<Packet> {
    const work = async (): Promise<EventOf<'packet'>> => {
      const moment = await this.moments.of(by.workspace);
      const registry = await Registry.around(this.database, moment, request.template);
      const template = registry.get('template', request.template);
      if (!template)
        throw new Refusal(
          'not_found',
          'unknown_template',
          `there is no template ${request.template}: see /v1/templates`,
        );
      const wanted = request.data_cutoff === undefined ? undefined : Math.floor(instantOf(request.data_cutoff));
      const measured = await this.measurer.measure(moment, registry.pin(template), request.parameters, wanted);
      const used = [{ kind: 'template' as const, id: template.id }, ...partsOf(template.definition)];
      const sources = new Set(used.flatMap(({ kind, id }) => registry.entryOf(kind, id)?.id ?? []));
      const cites = sources.size > 0 ? [...sources].map((event) => ({ event })) : undefined;
      return { type: 'packet', ...labelsOf(request), ...measured, cites, requested_by: requesterOf(by) };
    };
    return present(await this.requests.record(by, { type: 'packet', ...request }, work));
  }

  async rerun(by: Publisher, id: string): Promise<PacketRerun> {
    const moment = await this.moments.of(by.workspace);
    const packet = await this.recordings.get(moment, id);
    const work = async (): Promise<EventOf<'packet_rerun'>> => {
      const again = await this.measurer.again(moment, packet);
      const found = differences(packet, again);
      return {
        type: 'packet_rerun',
        ...labelsOf(packet),
        cites: [{ event: id }],
        packet: id,
        as_of: again.as_of,
        reproduced: found.length === 0,
        differences: found.slice(0, LISTED_DIFFERENCES),
        difference_count: found.length,
        requested_by: requesterOf(by),
      };
    };
    const request = { type: 'packet_rerun' as const, packet: id, ...labelsOf(packet) };
    return present(await this.requests.record(by, request, work));
  }
}
