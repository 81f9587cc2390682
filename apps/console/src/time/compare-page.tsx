import type { Overview, overviewRoutes, Regraded, Status } from '@readback/contracts';
import { useQuery } from '@tanstack/react-query';
import { ClaimCell } from '../claims/claim-columns';
import { readOverview, SHOWN, totalOf } from '../overview/read';
import { PRESENT, useMoment } from '../shell/address';
import { usePages } from '../shell/reads';
import { useSession } from '../shell/session';
import { Icon } from '../ui/icon';
import { Heading, Panel } from '../ui/layout';
import { GradeMark, STATUS_TONES } from '../ui/marks';
import { Empty, Loaded } from '../ui/states';
import { type Column, PagedTable } from '../ui/table';
import { count, counted, label } from '../ui/words';

type Since = typeof overviewRoutes.regraded;

const COLUMNS: Column<Regraded>[] = [
  { title: 'Claim', kind: 'main', cell: (claim) => <ClaimCell claim={claim} /> },
  { title: 'Then', cell: ({ was }) => <GradeMark {...was} /> },
  {
    title: 'Now',
    cell: (claim) => (
      <span className="grade">
        <Icon name="arrow" />
        <GradeMark {...claim} />
      </span>
    ),
  },
];

function Regrades({ since_seq }: { since_seq: number }) {
  const pages = usePages(['regraded', since_seq], (client, query) =>
    client.call<Since>(
      { method: 'GET', path: '/v1/overview/regraded' },
      { query: { ...query, ...PRESENT, since_seq } },
    ),
  );
  return (
    <Panel title="Grades that have changed since" flush>
      <PagedTable
        label="Changed grades"
        pages={pages}
        columns={COLUMNS}
        keyOf={({ id }) => id}
        empty={<Empty icon="supported" title="Every claim of that time has the same grade now" />}
      />
    </Panel>
  );
}

function Shift({ status, then, now }: { status: Status; then: Overview; now: Overview }) {
  const [before, after] = [then.counts[status], now.counts[status]];
  return (
    <li className={`panel tile ${STATUS_TONES[status]}`}>
      <span className="row">
        <Icon name={status} /> {label(status)}
      </span>
      <strong>
        {count(before)} → {count(after)}
      </strong>
      <span className="muted small">
        {after === before ? 'No change' : `${count(Math.abs(after - before))} ${after > before ? 'more' : 'fewer'} now`}
      </span>
    </li>
  );
}

export function ComparePage() {
  const [{ client }, { as_of, as_of_seq }] = [useSession(), useMoment()];
  const isPast = Boolean(as_of ?? as_of_seq);
  const query = useQuery({
    queryKey: ['compare', as_of, as_of_seq],
    queryFn: () => Promise.all([readOverview(client, { as_of, as_of_seq }), readOverview(client, {})]),
    enabled: isPast,
  });
  const [then, now] = query.data ?? [];
  return (
    <>
      <Heading title="Then and now">
        {then &&
          now &&
          `${counted(totalOf(then.counts), 'claim')} then, ${count(totalOf(now.counts))} now, and ${counted(now.as_of_seq - then.as_of_seq, 'entry', 'entries')} in between.`}
      </Heading>
      {isPast ? (
        <Loaded query={query}>
          {([then, now]) => (
            <>
              <ul className="tiles">
                {SHOWN.map((status) => (
                  <Shift key={status} {...{ status, then, now }} />
                ))}
              </ul>
              <Regrades since_seq={then.as_of_seq} />
            </>
          )}
        </Loaded>
      ) : (
        <div className="panel">
          <Empty icon="clock" title="What was known then, and what has changed?">
            <div className="stack">
              Choose an earlier moment. Every view follows it, and this one sets it beside the present.
              <p>
                <button className="primary" popoverTarget="as-of">
                  Choose a moment
                </button>
              </p>
            </div>
          </Empty>
        </div>
      )}
    </>
  );
}
