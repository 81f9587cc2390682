import type { GraphQuery } from '@readback/sdk';
import { connect } from '../connect';
import { type JsonOption, queryOf } from '../options';
import { counted, print, printJson, warn, write } from '../output/terminal';
import { treeOf } from './tree';

export interface GraphOptions extends JsonOption {
  format?: 'tree' | 'json' | 'prov' | 'dot';
}

export async function showGraph(id: string, { json, format, ...options }: GraphOptions): Promise<void> {
  const { provenance } = connect();
  const query = queryOf<GraphQuery>(options);
  if (format === 'dot') return void (await write(await provenance.export(id, format, query)));
  if (format === 'prov') return printJson(JSON.parse(await provenance.export(id, format, query)));
  const graph = await provenance.get(id, query);
  if (json || format === 'json') return printJson(graph);
  print(...treeOf(graph));
  if (graph.truncated) warn(`Truncated: there is more beyond these ${counted(graph.nodes.length, 'node')}.`);
}
