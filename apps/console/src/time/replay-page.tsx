import type { Difference, Replay, Verdict } from '@readback/contracts';
import { useQuery } from '@tanstack/react-query';
import { FINDINGS } from '../claims/findings';
import { go, PRESENT } from '../shell/address';
import { Link } from '../shell/link';
import { useAction, usePages } from '../shell/reads';
import { may, useSession } from '../shell/session';
import { Icon } from '../ui/icon';
import { Heading, Panel } from '../ui/layout';
import { GradeMark } from '../ui/marks';
import { Empty, Fault, Loaded, Notice } from '../ui/states';
import { type Column, PagedTable } from '../ui/table';
import { count, counted } from '../ui/words';
import { REPLAY_POLL_MS, ReplayStatus } from './replay-status';

function Side({ verdict, name }: { verdict?: Verdict; name: string }) {
  if (!verdict) return <span className="muted">No such claim in the {name}</span>;
  return (
    <div title={verdict.assertion}>
      <span className="grade">
        {name === 'replay' && <Icon name="arrow" />}
        <GradeMark {...verdict} />
      </span>
      <span className="clip muted small">{verdict.findings.map((code) => FINDINGS[code]).join(', ')}</span>
    </div>
  );
}

function Differences({ replay: { name, as_of_seq, watermark, difference_count = 0 } }: { replay: Replay }) {
  const pages = usePages(['differences', name, as_of_seq], async (client, { limit, cursor }) => {
    const { differences = [], next = null } = await client.replays.get(name, { limit, cursor });
    return { items: differences, next, as_of_seq, watermark };
  });
  const columns: Column<Difference>[] = [
    {
      title: 'Claim',
      kind: 'main',
      cell: ({ id, summary, replayed, live, unread }) => (
        <>
          <Link to={`/claims/${id}`} params={{ ...PRESENT, view: replayed && name }} className="title clamp">
            {summary}
          </Link>
          <span className="clip muted small">Tested: {(replayed ?? live)?.assertion}</span>
          {unread && <span className="clip warn toned small">Never read as the replay asks: {unread.join(', ')}</span>}
        </>
      ),
    },
    { title: 'Live', cell: ({ live }) => <Side verdict={live} name="live view" /> },
    { title: 'In the replay', cell: ({ replayed }) => <Side verdict={replayed} name="replay" /> },
  ];
  return (
    <Panel title="Grades that would change" aside={counted(difference_count, 'difference')} flush>
      <PagedTable
        label="Differences"
        pages={pages}
        columns={columns}
        keyOf={({ id }) => id}
        empty={
          <Empty icon="supported" title="No grade differs">
            The replay agrees with the live view as it stood then.
          </Empty>
        }
      />
    </Panel>
  );
}

export function ReplayPage({ id }: { id: string }) {
  const { client, role } = useSession();
  const query = useQuery({
    queryKey: ['replay', id],
    queryFn: () => client.replays.get(id, { limit: 1 }),
    refetchInterval: ({ state }) => state.data?.status === 'running' && REPLAY_POLL_MS,
  });
  const drop = useAction(() => client.replays.drop(id).then(() => go('/replays', { view: undefined })));
  const replay = query.data;
  const actions = replay && (
    <>
      {may(role, 'replay') && (
        <button className="danger" onClick={() => drop.mutate()} disabled={drop.isPending}>
          Drop
        </button>
      )}
      {replay.status === 'finished' && (
        <Link to="/" params={{ ...PRESENT, view: id }} className="button">
          Browse the console in this replay
        </Link>
      )}
    </>
  );
  return (
    <>
      <Heading title={id} parent={['Replays', '/replays']} actions={actions}>
        {replay && (
          <>
            <ReplayStatus replay={replay} />
            <span className="text">
              Up to entry #{replay.as_of_seq}, with{' '}
              {replay.controls.length > 0 ? `new controls for ${replay.controls.join(', ')}` : 'the recorded controls'}
            </span>
          </>
        )}
      </Heading>
      <Fault error={drop.error} />
      <Loaded query={query}>
        {(replay) => {
          const { status, progress, error } = replay;
          if (status === 'finished') return <Differences replay={replay} />;
          if (status === 'failed')
            return (
              <Notice tone="bad">
                <span className="text">{error}</span>
              </Notice>
            );
          return (
            <Panel title="Folding the log" aside={`${count(progress.done)} of ${count(progress.total)} entries`}>
              <progress aria-label="Entries folded" value={progress.done} max={progress.total} />
            </Panel>
          );
        }}
      </Loaded>
    </>
  );
}
