import { type Defined, metricDefinition, templateDefinition } from '@readback/contracts';

export const CLAIM_OUTCOMES = 'claim-outcomes';

// `:workspace` and `:cutoff_seq` are bound for these definitions alone. The view is looked up inside the snapshot,
// since a rebuild replaces it.
const CLAIMS = `select c.pos, c.id, c.agent_key, c.control_key, g.status, g.level
from claims c, lateral (
  select status, level, findings from grades
  where view = c.view and pos = c.pos and seq <= :cutoff_seq order by seq desc limit 1
) g
where c.view = (select view from workspaces where id = :workspace)
  and c.happened_at >= (extract(epoch from :window_start) * 1000)::float8
  and c.happened_at < (extract(epoch from :window_end) * 1000)::float8
  and c.control_key is not null and 'unknown_control' <> all (g.findings)`;

const share = (status: string): Defined => ({
  kind: 'metric',
  definition: metricDefinition.parse({
    id: `claims-${status}`,
    description: `The percentage of this workspace's claims under a control that are ${status}. Superseded claims count.`,
    source: 'readback',
    unit: 'percent',
    rows: CLAIMS,
    numerator: `count(*) filter (where status = '${status}')`,
    denominator: 'count(*)',
    ingestion_time: 'seq',
  }),
});

/** In every workspace, each as version 1. No applied definition may take one of their ids. */
export const BUILT_IN: Defined[] = [
  share('supported'),
  share('contradicted'),
  { kind: 'segment', definition: { id: 'claim-agent', description: "The claim's agent.", by: 'agent_key' } },
  { kind: 'segment', definition: { id: 'claim-control', description: "The claim's control.", by: 'control_key' } },
  {
    kind: 'template',
    definition: templateDefinition.parse({
      id: CLAIM_OUTCOMES,
      description: 'How many of the claims under a control are supported, by agent and by control.',
      metric: 'claims-supported',
      segments: ['claim-agent', 'claim-control'],
      counterchecks: [{ metric: 'claims-contradicted', materiality_threshold_pct: 10 }],
      drilldown: {
        query: `select encode(id, 'hex') as claim, status, level from (${CLAIMS}) claims
where status <> 'supported' order by status, pos desc`,
      },
      settle: '0s',
    }),
  },
];

export const isBuiltIn = (kind: string, id: string): boolean =>
  BUILT_IN.some((defined) => defined.kind === kind && defined.definition.id === id);
