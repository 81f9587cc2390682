import type { Packet } from '@readback/contracts';
import { Link } from '../shell/link';
import { usePages } from '../shell/reads';
import { Heading } from '../ui/layout';
import { Tag } from '../ui/marks';
import { Empty } from '../ui/states';
import { type Column, PagedTable } from '../ui/table';
import { Time } from '../ui/time';
import { counted } from '../ui/words';
import { changeText, figure } from './figures';

const COLUMNS: Column<Packet>[] = [
  {
    title: 'Metric',
    kind: 'main',
    cell: ({ id, observation, time_window: { start, end } }) => (
      <>
        <Link to={`/packets/${id}`} className="title clip">
          {observation.metric}
        </Link>
        <span className="clip muted small">
          <Time at={start} /> to <Time at={end} />
        </span>
      </>
    ),
  },
  {
    title: 'Current',
    kind: 'number',
    cell: ({ observation: { current_value, unit } }) => <strong>{figure(current_value, unit)}</strong>,
  },
  {
    title: 'Baseline',
    kind: 'minor number',
    cell: ({ observation: { baseline_value, unit } }) => figure(baseline_value, unit),
  },
  { title: 'Change', kind: 'number', cell: ({ observation }) => changeText(observation, observation.unit) },
  {
    title: 'Caveats',
    cell: ({ known_gaps, calculation }) => (
      <span className="grade">
        {known_gaps.length > 0 && (
          <Tag tone="warn" icon="uncertain">
            {counted(known_gaps.length, 'gap')}
          </Tag>
        )}
        {known_gaps.length === 0 && !calculation.approximate && <span className="muted small">None known</span>}
        {calculation.approximate && (
          <Tag tone="warn" icon="uncertain">
            Approximate
          </Tag>
        )}
      </span>
    ),
  },
  {
    title: 'Measured',
    kind: 'minor',
    cell: ({ as_of }) => (
      <span className="muted small">
        <Time at={as_of} />
      </span>
    ),
  },
];

export function PacketsPage() {
  const pages = usePages(['packets'], (client, query) => client.packets.list(query));
  const empty = (
    <Empty icon="packet" title="There are no packets">
      An agent asks for one with <code>POST /v1/packets</code>, and cites it in its claim.
    </Empty>
  );
  return (
    <>
      <Heading title="Packets">
        Measurements that Readback made itself, each with its baseline, its gaps and its query.
      </Heading>
      <div className="panel">
        <PagedTable label="Packets" pages={pages} columns={COLUMNS} keyOf={({ id }) => id} empty={empty} />
      </div>
    </>
  );
}
