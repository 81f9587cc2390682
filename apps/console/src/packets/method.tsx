import type { MetricDefinition, Packet } from '@readback/contracts';
import { Code, JsonBlock } from '../ui/code';
import { Facts, Panel } from '../ui/layout';
import { EventLink, RunLink } from '../ui/references';
import { Time } from '../ui/time';
import { count } from '../ui/words';

const Sql = ({ metric: { rows, numerator, denominator, value } }: { metric: MetricDefinition }) => (
  <>
    <Code text={rows.trim()} />
    <Facts
      of={{
        Numerator: numerator && <code>{numerator}</code>,
        Denominator: denominator && <code>{denominator}</code>,
        Value: value && <code>{value}</code>,
      }}
    />
  </>
);

/** The definitions that the packet pinned, as they ran. */
export function Queries({
  packet: { definitions, query, observation, drilldown_examples: examples },
}: {
  packet: Packet;
}) {
  return (
    <Panel title="SQL">
      {definitions.metrics.map(({ id, version, definition }) => (
        <details key={id} open={id === observation.metric}>
          <summary className="text">
            {id}, version {version}
          </summary>
          <div className="stack tight">
            <Sql metric={definition} />
          </div>
        </details>
      ))}
      {definitions.segments.map(({ id, definition }) => (
        <details key={id}>
          <summary className="text">Segment {id}</summary>
          <Code text={definition.by} />
        </details>
      ))}
      <details>
        <summary>Parameters</summary>
        <JsonBlock value={query.parameters} />
      </details>
      {examples.rows.length > 0 && (
        <details>
          <summary>Example rows, for illustration only</summary>
          <div className="stack tight">
            <p className="muted text">{examples.note}</p>
            <JsonBlock value={examples.rows} />
          </div>
        </details>
      )}
    </Panel>
  );
}

export function Method({ packet }: { packet: Packet }) {
  const { scope, query, calculation, coverage, data_cutoff, ingest_watermarks, requested_by, run } = packet;
  const filters = Object.entries(scope.filters).filter(([, value]) => value !== null);
  return (
    <Panel title="How it was measured">
      <Facts
        of={{
          Source: scope.source,
          Scope: filters.map(([name, value]) => `${name} = ${value}`).join(', '),
          Template: `${query.id}, version ${query.version}`,
          Method: <code>{calculation.method}</code>,
          Rows: `${count(coverage.population)}, and ${count(coverage.baseline_population)} in the baseline`,
          Sampling: coverage.sampling_policy,
          Cutoff: <Time at={data_cutoff} />,
          Delivered:
            ingest_watermarks.length > 0 &&
            ingest_watermarks.map(({ name, watermark }) => (
              <p key={name} className="text">
                {name}: {watermark ? <Time at={watermark} /> : 'nothing'}
              </p>
            )),
          'Asked by': requested_by.publisher,
          Run: run && <RunLink run={run} />,
          Event: <EventLink id={packet.id} />,
        }}
      />
    </Panel>
  );
}
