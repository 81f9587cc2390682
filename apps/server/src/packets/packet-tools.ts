import { Injectable } from '@nestjs/common';
import { packetRoutes } from '@readback/contracts';
import { McpTools } from '../mcp/tools';
import { Moments } from '../moments/moments';
import { Packets } from './packets';

/** The MCP tools with which an agent measures. */
@Injectable()
export class PacketTools {
  constructor(tools: McpTools, packets: Packets, moments: Moments) {
    tools.add({
      name: 'metric_list',
      description:
        'Lists what you can measure: each template with its metric, typed parameters, segments and counterchecks. ' +
        'Call it before measure.',
      permission: packetRoutes.templates.permission,
      readOnly: true,
      queries: true,
      input: packetRoutes.templates.query.pick({ limit: true, cursor: true }),
      run: async (query, { caller }) => packets.templates(await moments.of(caller.workspace, query), query),
    });
    tools.add({
      name: 'measure',
      description:
        'Measures a metric over its whole population against its baseline, and records the evidence packet. Use it, ' +
        'not sampled logs, before you say that something rose or fell. Give a template from metric_list and its ' +
        'parameters; window_start and window_end are RFC 3339 times. Read known_gaps first; null means no data, not ' +
        'zero; drilldown_examples prove nothing. Publish what you conclude as a claim with cites: [{"event": <id>}].',
      permission: packetRoutes.measure.permission,
      input: packetRoutes.measure.body,
      async run(request, { caller }) {
        // The definitions' SQL would fill a model's context. It stays with the packet and at each registry_uri.
        const { definitions, ...packet } = await packets.measure(caller, request);
        return packet;
      },
    });
  }
}
