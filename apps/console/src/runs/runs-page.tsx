import type { RunSummary } from '@readback/contracts';
import { TallyTags } from '../overview/split';
import { go } from '../shell/address';
import { Link } from '../shell/link';
import { usePages } from '../shell/reads';
import { FilterBar, useFilters } from '../ui/filters';
import { Form } from '../ui/form';
import { Icon } from '../ui/icon';
import { Heading } from '../ui/layout';
import { Empty } from '../ui/states';
import { type Column, PagedTable } from '../ui/table';
import { Time } from '../ui/time';

const COLUMNS: Column<RunSummary>[] = [
  {
    title: 'Run',
    kind: 'main',
    cell: ({ run }) => (
      <Link to="/runs" params={{ id: run }} className="title clip">
        {run}
      </Link>
    ),
  },
  {
    title: 'Claims',
    cell: ({ counts }) =>
      counts.claims === 0 ? (
        <span className="muted small">No claims</span>
      ) : (
        <span className="grade">
          <TallyTags tally={counts} />
        </span>
      ),
  },
  { title: 'Agent', kind: 'minor', cell: ({ agent }) => <span className="clip">{agent ?? '–'}</span> },
  {
    title: 'First recorded',
    cell: ({ recorded_at }) => (
      <span className="muted small">
        <Time at={recorded_at} />
      </span>
    ),
  },
];

export function RunsPage() {
  const filters = useFilters(['agent', 'from', 'to']);
  const pages = usePages(['runs', filters], (client, query) => client.runs.list({ ...filters, ...query }));
  return (
    <>
      <Heading title="Runs" />
      <div className="panel">
        <FilterBar exact={['agent']}>
          <Form className="search" onValues={({ id }) => go('/runs', { id })}>
            <Icon name="search" />
            <input name="id" aria-label="Open a run by its id" placeholder="Open a run by its id" required />
          </Form>
        </FilterBar>
        <PagedTable
          label="Runs"
          pages={pages}
          columns={COLUMNS}
          keyOf={({ seq }) => seq}
          empty={
            <Empty icon="run" title="No runs to show">
              A run is one conversation or job: the events that share a <code>run</code>.
            </Empty>
          }
        />
      </div>
    </>
  );
}
