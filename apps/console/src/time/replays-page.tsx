import { LIMITS, type ReplaySummary } from '@readback/contracts';
import { useQuery } from '@tanstack/react-query';
import { controlsFrom, yamlOf } from '../controls/control-yaml';
import { useControls } from '../controls/read';
import { go, useAddress, useMoment } from '../shell/address';
import { Link } from '../shell/link';
import { useAction } from '../shell/reads';
import { may, useSession } from '../shell/session';
import { Choice } from '../ui/filters';
import { Field, Form } from '../ui/form';
import { Heading, Panel } from '../ui/layout';
import { Empty, Fault, Loaded } from '../ui/states';
import { type Column, Table } from '../ui/table';
import { Time } from '../ui/time';
import { count } from '../ui/words';
import { REPLAY_POLL_MS, ReplayStatus } from './replay-status';

const COLUMNS: Column<ReplaySummary>[] = [
  {
    title: 'Replay',
    kind: 'main',
    cell: ({ name, controls, as_of_seq }) => (
      <>
        <Link to="/replays" params={{ id: name }} className="title clip">
          {name}
        </Link>
        <span className="clip muted small">
          Up to #{as_of_seq} · {controls.join(', ') || 'the recorded controls'}
        </span>
      </>
    ),
  },
  { title: 'Status', cell: (replay) => <ReplayStatus replay={replay} /> },
  {
    title: 'Differences',
    kind: 'minor number',
    cell: ({ difference_count }) => (difference_count === undefined ? '–' : count(difference_count)),
  },
  {
    title: 'Started',
    cell: ({ started_at }) => (
      <span className="muted small">
        <Time at={started_at} />
      </span>
    ),
  },
];

function StartReplay() {
  const [{ control }, { as_of, as_of_seq }, { data: recorded = [] }] = [
    useAddress().params,
    useMoment(),
    useControls(),
  ];
  const chosen = recorded.findLast(({ id }) => id === control);
  const start = useAction(async (client, { name = '', yaml = '' }: { name?: string; yaml?: string }) => {
    const replay = await client.replays.start({ name, as_of, as_of_seq, controls: controlsFrom(yaml) });
    go('/replays', { id: replay.name });
  });
  return (
    <Panel title="Start a replay" aside={as_of || as_of_seq ? 'Up to the chosen moment' : 'Up to now'}>
      <Form className="stack" onValues={start.mutate}>
        <div className="fields">
          <Field label="Name">
            <input name="name" required autoComplete="off" />
          </Field>
          <Field label="Start from">
            <Choice
              name="control"
              title="Start from"
              unset="No control"
              options={[...new Set(recorded.map(({ id }) => id))]}
              titleOf={(id) => id}
            />
          </Field>
        </div>
        <Field label="Controls to try, as YAML">
          <textarea
            key={chosen?.entry}
            name="yaml"
            className="editor"
            rows={chosen ? 22 : 6}
            spellCheck={false}
            defaultValue={chosen && yamlOf({ controls: [chosen.definition] })}
            placeholder="Leave this empty to check the live grades against the log."
          />
        </Field>
        <Fault error={start.error} />
        <p>
          <button className="primary" disabled={start.isPending}>
            Start the replay
          </button>
        </p>
      </Form>
    </Panel>
  );
}

export function ReplaysPage() {
  const { client, role } = useSession();
  const query = useQuery({
    queryKey: ['replays'],
    queryFn: () => client.replays.list({ limit: LIMITS.pageItems }),
    refetchInterval: ({ state }) =>
      Boolean(state.data?.items.some(({ status }) => status === 'running')) && REPLAY_POLL_MS,
  });
  return (
    <>
      <Heading title="Replays">
        Grade the log again from its first entry, with other controls if you like. No live grade changes, and no system
        is called.
      </Heading>
      <div className="columns">
        <Panel title="Named replays" flush>
          <Loaded query={query}>
            {({ items }) =>
              items.length === 0 ? (
                <Empty icon="replay" title="There are no replays" />
              ) : (
                <Table cards label="Replays" columns={COLUMNS} rows={items.toReversed()} keyOf={({ name }) => name} />
              )
            }
          </Loaded>
        </Panel>
        {may(role, 'replay') && <StartReplay />}
      </div>
    </>
  );
}
