import type { Overview, StatusTally } from '@readback/contracts';
import { FINDINGS } from '../claims/findings';
import { isPresent, useAddress, useMoment } from '../shell/address';
import { Link } from '../shell/link';
import { useRead } from '../shell/reads';
import { Choice } from '../ui/filters';
import { Heading, Panel } from '../ui/layout';
import { Empty, Loaded } from '../ui/states';
import { type Column, Table } from '../ui/table';
import { count, label, share } from '../ui/words';
import { Attention, LatestContradictions } from './attention';
import { FirstClaim } from './first-claim';
import { OutcomeChart } from './outcome-chart';
import './overview.css';
import { readOverview, totalOf } from './read';
import { Split } from './split';

const PERIODS: Record<string, string> = {
  '1h': 'Last hour',
  '24h': 'Last 24 hours',
  '7d': 'Last 7 days',
  '30d': 'Last 30 days',
};

function Rates({ by, groups, from }: { by: 'agent' | 'control'; groups: Overview['agents']; from?: string }) {
  const columns: Column<StatusTally & { name?: string }>[] = [
    {
      title: label(by),
      kind: 'main',
      cell: ({ name }) =>
        name === undefined ? (
          <span className="muted">No {by}</span>
        ) : (
          <Link to="/claims" params={{ [by]: name, from }} className="title clip" title={name}>
            {name}
          </Link>
        ),
    },
    { title: 'Outcomes', kind: 'minor', cell: (group) => <Split tally={group} /> },
    { title: 'Claims', kind: 'number', cell: (group) => count(totalOf(group)) },
    { title: 'Supported', kind: 'minor number', cell: (group) => share(group.supported, totalOf(group)) },
    {
      title: 'Contradicted',
      kind: 'number',
      cell: (group) => (
        <span className={group.contradicted ? 'bad toned strong' : 'muted'}>
          {share(group.contradicted, totalOf(group))}
        </span>
      ),
    },
  ];
  const { items, total } = groups;
  return (
    <Panel
      title={`By ${by}`}
      aside={total > items.length && `${items.length} of ${count(total)}, most contradicted first`}
      flush
    >
      <Table label={`Rates by ${by}`} columns={columns} rows={items} keyOf={({ name }) => name ?? ''} />
    </Panel>
  );
}

function Reasons({ overview: { findings, counts, from } }: { overview: Overview }) {
  return (
    <Panel title="Findings behind them">
      <ul className="reasons">
        {findings.map(({ code, count: claims }) => (
          <li key={code}>
            <Link to="/claims" params={{ status: 'contradicted', finding: code, from }} className="title">
              {FINDINGS[code]}
            </Link>
            <span className="number">{count(claims)}</span>
            <i className="fill bad" style={{ width: `${(100 * claims) / counts.contradicted}%` }} />
          </li>
        ))}
      </ul>
    </Panel>
  );
}

export function OverviewPage() {
  const [{ last }, moment] = [useAddress().params, useMoment()];
  const query = useRead(['overview', last], (client) => readOverview(client, { ...moment, last }));
  const none =
    isPresent(moment) && !last ? <FirstClaim /> : <Empty icon="claim" title="There are no claims in this period" />;
  return (
    <>
      <Heading
        title="Overview"
        actions={
          <Choice
            name="last"
            title="Period"
            unset="All time"
            options={Object.keys(PERIODS)}
            titleOf={(one) => PERIODS[one]!}
          />
        }
      />
      <Loaded query={query}>
        {(overview) => (
          <>
            <Attention overview={overview} />
            {overview.counts.contradicted > 0 && (
              <div className="with-aside level-with">
                <LatestContradictions overview={overview} last={last} />
                <Reasons overview={overview} />
              </div>
            )}
            {totalOf(overview.counts) === 0 ? (
              none
            ) : (
              <>
                <OutcomeChart overview={overview} />
                <div className="columns">
                  <Rates by="agent" groups={overview.agents} from={overview.from} />
                  <Rates by="control" groups={overview.controls} from={overview.from} />
                </div>
              </>
            )}
          </>
        )}
      </Loaded>
    </>
  );
}
