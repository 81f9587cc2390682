import { type Entry, EVENT_TYPES } from '@readback/contracts';
import { useMoment } from '../shell/address';
import { Link } from '../shell/link';
import { useAction, usePages } from '../shell/reads';
import { may, useSession } from '../shell/session';
import { Choice, FilterBar, useFilters } from '../ui/filters';
import { Icon } from '../ui/icon';
import { Heading } from '../ui/layout';
import { AuthorityMark, Tag } from '../ui/marks';
import { EventLink } from '../ui/references';
import { save } from '../ui/save';
import { Empty, Fault } from '../ui/states';
import { type Column, PagedTable } from '../ui/table';
import { Time } from '../ui/time';
import { label } from '../ui/words';
import { describe } from './describe';

const EXACT = ['run', 'agent', 'publisher', 'scope_key', 'provider_id'];

const COLUMNS: Column<Entry>[] = [
  { title: 'Seq', kind: 'number', cell: ({ seq }) => <span className="muted small">#{seq}</span> },
  {
    title: 'Recorded',
    cell: ({ recorded_at }) => (
      <span className="muted small">
        <Time at={recorded_at} />
      </span>
    ),
  },
  {
    title: 'Type',
    cell: ({ event }) => <Tag tone={event.type === 'refusal' ? 'warn' : 'plain'}>{label(event.type)}</Tag>,
  },
  { title: 'What it says', kind: 'main', cell: ({ event }) => <span className="clip">{describe(event)}</span> },
  { title: 'Publisher', kind: 'minor', cell: ({ publisher }) => <span className="clip">{publisher}</span> },
  { title: 'Authority', cell: ({ authority }) => <AuthorityMark authority={authority} /> },
  { title: 'Event', cell: ({ id }) => <EventLink id={id} /> },
  {
    title: 'Receipt',
    cell: ({ id, seq }) => (
      <Link params={{ event: id, verify: 'now' }} aria-label={`Verify entry ${seq}`}>
        Verify
      </Link>
    ),
  },
];

export function TrailPage() {
  const [{ role, workspace }, moment] = [useSession(), useMoment()];
  const filters = useFilters([...EXACT, 'type', 'from', 'to']);
  const order = useFilters(['order']).order === 'oldest' ? 'oldest' : 'newest';
  const pages = usePages(['trail', filters, order], (client, query) =>
    client.events.list({ ...filters, ...query, order }),
  );
  const exporting = useAction(async (client, what: 'log' | 'entries') => {
    const parts: BlobPart[] = [];
    if (what === 'log') parts.push(await new Response(await client.log.export(moment)).blob());
    else
      for await (const entry of client.events.all({ ...filters, ...moment })) parts.push(`${JSON.stringify(entry)}\n`);
    save(new Blob(parts), `${workspace}-${what}.jsonl`);
  });
  const exportButton = (what: 'log' | 'entries', title: string) => (
    <button onClick={() => exporting.mutate(what)} disabled={exporting.isPending}>
      <Icon name="download" /> {title}
    </button>
  );
  const actions = (
    <>
      {Object.keys(filters).length > 0 && exportButton('entries', 'Export these entries')}
      {may(role, 'read_all') && exportButton('log', 'Export the signed log')}
    </>
  );
  return (
    <>
      <Heading title="Audit trail" actions={actions}>
        Every entry of the log. Nothing in it is ever edited.
      </Heading>
      <Fault error={exporting.error} />
      <div className="panel">
        <FilterBar exact={EXACT}>
          <Choice name="type" options={EVENT_TYPES} />
          <Choice name="order" unset="Newest first" options={['oldest']} titleOf={() => 'Oldest first'} />
        </FilterBar>
        <PagedTable
          label="Entries"
          pages={pages}
          columns={COLUMNS}
          keyOf={({ seq }) => seq}
          empty={<Empty title="No entry matches" />}
        />
      </div>
    </>
  );
}
