import type { Graph } from '@readback/contracts';
import { sha256 } from '@readback/proof';

type Attributes = Record<string, unknown>;

const qualified = (name: string) => ({ $: name, type: 'prov:QUALIFIED_NAME' });

/** A publisher's name is any text, and an identifier must be a URI. */
const nameOf = (publisher: string) => sha256(JSON.stringify(publisher)).slice(0, 32);

const prefixed = (fields: Attributes): Attributes =>
  Object.fromEntries(
    Object.entries(fields).flatMap(([name, value]) => (value === undefined ? [] : [[`readback:${name}`, value]])),
  );

/**
 * The graph as W3C PROV-JSON: nodes are entities, edges derivations and publishers agents. The format allows no other
 * member at the top, so the entity `readback:graph` says where the graph was read and whether it is whole.
 */
export function toProv({ nodes, edges, ...about }: Graph): Record<string, Attributes> {
  const entity: Attributes = { 'readback:graph': { 'prov:type': qualified('readback:Graph'), ...prefixed(about) } };
  const agents: Attributes = {};
  const wasAttributedTo: Attributes = {};
  for (const [at, { id, label, publisher, ...fields }] of nodes.entries()) {
    entity[`id:${id}`] = { 'prov:label': label, ...prefixed(fields) };
    if (publisher === undefined) continue;
    const agent = `publisher:${nameOf(publisher)}`;
    agents[agent] = { 'prov:label': publisher };
    wasAttributedTo[`_:attribution${at}`] = { 'prov:entity': `id:${id}`, 'prov:agent': agent };
  }
  const derivations = edges.map(({ from, to, ...fields }, at): [string, Attributes] => [
    `_:edge${at}`,
    {
      'prov:generatedEntity': `id:${from}`,
      'prov:usedEntity': `id:${to}`,
      ...(fields.relation === 'supersedes' && { 'prov:type': qualified('prov:Revision') }),
      ...prefixed(fields),
    },
  ]);
  return {
    prefix: { readback: 'urn:readback:', id: 'urn:readback:id:', publisher: 'urn:readback:publisher:' },
    entity,
    agent: agents,
    wasAttributedTo,
    wasDerivedFrom: Object.fromEntries(derivations),
  };
}
