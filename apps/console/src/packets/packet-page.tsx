import type { Packet, PacketRerun } from '@readback/contracts';
import { isPresent, useMoment } from '../shell/address';
import { useAction, useRead } from '../shell/reads';
import { JsonBlock } from '../ui/code';
import { Icon } from '../ui/icon';
import { Heading, Panel } from '../ui/layout';
import { Tag } from '../ui/marks';
import { EventLink, GraphButton } from '../ui/references';
import { Fault, Loaded, Notice } from '../ui/states';
import { Time } from '../ui/time';
import { counted, label } from '../ui/words';
import { changeText, figure } from './figures';
import { Interpretation } from './interpretation';
import { Method, Queries } from './method';
import './packet.css';
import { Bar, Pair, rangeOf, valuesOf } from './pair-chart';

function Caveats({ packet: { known_gaps, calculation, coverage } }: { packet: Packet }) {
  return (
    <section className="stack tight" aria-label="Gaps and approximation">
      {calculation.approximate && (
        <Notice tone="warn">
          <strong>Approximate.</strong>{' '}
          <span className="text">
            The metric or a countercheck is sampled or estimated. Sampling of the metric: {coverage.sampling_policy}.
          </span>
        </Notice>
      )}
      {known_gaps.map(({ kind, description, affects_window }, at) => (
        <Notice key={at} tone={affects_window ? 'warn' : 'plain'}>
          <strong>{label(kind)}:</strong> <span className="text">{description}</span>
        </Notice>
      ))}
      {known_gaps.length === 0 && !calculation.approximate && (
        <Notice tone="plain">No gap is known, and nothing is sampled or estimated.</Notice>
      )}
    </section>
  );
}

function LastRerun({ rerun: { id, reproduced, as_of, differences, difference_count } }: { rerun: PacketRerun }) {
  return (
    <Notice tone={reproduced ? 'good' : 'bad'} role="status">
      <div className="row spread">
        <span>
          <strong>{reproduced ? 'Reproduced' : `Not reproduced: ${counted(difference_count, 'difference')}`}</strong> by
          a rerun at <Time at={as_of} />
        </span>
        <EventLink id={id} />
      </div>
      {!reproduced && (
        <details>
          <summary>What differs</summary>
          <JsonBlock value={differences} />
        </details>
      )}
    </Notice>
  );
}

function Observation({ packet: { observation, baseline_definition: baseline, time_window } }: { packet: Packet }) {
  const { unit, current_value, baseline_value } = observation;
  const range = rangeOf([current_value, ...baseline.windows.map(({ value }) => value)]);
  return (
    <Panel title="Current against baseline">
      <dl className="figures">
        <div>
          <dt>Current</dt>
          <dd>{figure(current_value, unit)}</dd>
        </div>
        <div>
          <dt>Baseline</dt>
          <dd>{figure(baseline_value, unit)}</dd>
        </div>
        <div>
          <dt>Change</dt>
          <dd className="shift">{changeText(observation, unit)}</dd>
        </div>
      </dl>
      <div className="windows">
        <Bar
          name={
            <>
              From <Time at={time_window.start} />
            </>
          }
          value={current_value}
          unit={unit}
          range={range}
          isCurrent
        />
        {baseline.windows.map(({ start, value }) => (
          <Bar
            key={start}
            name={
              <>
                From <Time at={start} />
              </>
            }
            value={value}
            unit={unit}
            range={range}
          />
        ))}
      </div>
      <p className="muted small text">Baseline: {baseline.description}</p>
    </Panel>
  );
}

function Breakdowns({
  packet: {
    segment_breakdown,
    counterchecks,
    observation: { unit },
  },
}: {
  packet: Packet;
}) {
  const range = rangeOf(segment_breakdown.flatMap(valuesOf));
  return (
    <>
      {counterchecks.length > 0 && (
        <Panel title="Counterchecks" aside="Each on its own scale" flush>
          <ul className="lines">
            {counterchecks.map((check) => {
              const { metric, result, materiality_threshold_pct: threshold } = check;
              const tag = (
                <Tag tone={result === 'within_baseline' ? 'plain' : 'warn'}>
                  {result ? `${label(result)}, at a threshold of ${threshold}%` : 'No result'}
                </Tag>
              );
              return (
                <Pair
                  key={metric}
                  title={
                    <>
                      {metric} {tag}
                    </>
                  }
                  of={check}
                  unit={check.unit}
                />
              );
            })}
          </ul>
        </Panel>
      )}
      {[...new Set(segment_breakdown.map(({ segment }) => segment))].map((name) => (
        <Panel key={name} title={`By ${name}`} flush>
          <ul className="lines">
            {segment_breakdown.map(
              (part, at) =>
                part.segment === name && (
                  <Pair
                    key={at}
                    title={part.value ?? <span className="muted">None</span>}
                    of={part}
                    unit={unit}
                    range={range}
                  />
                ),
            )}
          </ul>
        </Panel>
      ))}
    </>
  );
}

export function PacketPage({ id }: { id: string }) {
  const present = isPresent(useMoment());
  const query = useRead(['packet', id], (client, moment) => client.packets.get(id, moment));
  const reruns = useRead(['reruns', id], (client, moment) => client.packets.reruns(id, { ...moment, limit: 1 }));
  const rerun = useAction((client) => client.packets.rerun(id));
  const actions = (
    <>
      <GraphButton id={id} />
      {present && (
        <button className="primary" onClick={() => rerun.mutate()} disabled={rerun.isPending}>
          <Icon name="replay" /> {rerun.isPending ? 'Measuring…' : 'Rerun'}
        </button>
      )}
    </>
  );
  return (
    <Loaded query={query}>
      {(packet) => (
        <>
          <Heading title={packet.observation.metric} parent={['Packets', '/packets']} actions={actions}>
            <span className="text">
              <Time at={packet.time_window.start} /> to <Time at={packet.time_window.end} />
              {packet.scope.description && ` · ${packet.scope.description}`}
            </span>
          </Heading>
          <Caveats packet={packet} />
          <Fault error={rerun.error ?? reruns.error} />
          {reruns.data?.items[0] && <LastRerun rerun={reruns.data.items[0]} />}
          <div className="with-aside">
            <div className="stack">
              <Observation packet={packet} />
              <Breakdowns packet={packet} />
              <Queries packet={packet} />
            </div>
            <div className="stack">
              <Interpretation id={id} />
              <Method packet={packet} />
            </div>
          </div>
        </>
      )}
    </Loaded>
  );
}
