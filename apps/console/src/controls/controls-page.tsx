import type { ControlDefinition } from '@readback/contracts';
import { Link } from '../shell/link';
import { Heading } from '../ui/layout';
import { Tag } from '../ui/marks';
import { Empty, Loaded } from '../ui/states';
import { type Column, Table } from '../ui/table';
import { Time } from '../ui/time';
import { type ControlVersion, useControls } from './read';

const demandsOf = ({ selection, action, approvers, acknowledgement, citation, verification }: ControlDefinition) =>
  Object.entries({
    Selection: selection,
    Call: action,
    Approval: approvers,
    Acknowledgement: acknowledgement,
    Citation: citation,
    'Read-back': verification,
  }).flatMap(([demand, rule]) => (rule ? demand : []));

const COLUMNS: Column<ControlVersion>[] = [
  {
    title: 'Control',
    kind: 'main',
    cell: ({ id, definition }) => (
      <>
        <Link to="/controls" params={{ id }} className="title clip">
          {id}
        </Link>
        <span className="clip muted small">{definition.description ?? definition.action?.name.join(', ')}</span>
      </>
    ),
  },
  {
    title: 'Asks for',
    cell: ({ definition }) => (
      <span className="grade">
        {demandsOf(definition).map((demand) => (
          <Tag key={demand}>{demand}</Tag>
        ))}
      </span>
    ),
  },
  { title: 'Version', kind: 'number', cell: ({ version }) => `v${version}` },
  {
    title: 'Applied',
    kind: 'minor',
    cell: ({ recorded_at }) => (
      <span className="muted small">
        <Time at={recorded_at} />
      </span>
    ),
  },
];

export function ControlsPage() {
  return (
    <>
      <Heading title="Controls">
        A control says what proves one kind of claim. A claim keeps the version that was in force when it was recorded.
      </Heading>
      <div className="panel">
        <Loaded query={useControls()}>
          {(versions) =>
            versions.length === 0 ? (
              <Empty icon="control" title="There are no controls">
                Write one in YAML, then run <code>readback apply FILE</code>.
              </Empty>
            ) : (
              <Table
                cards
                label="Controls"
                columns={COLUMNS}
                keyOf={({ id }) => id}
                rows={[...new Map(versions.map((one) => [one.id, one])).values()].sort((a, b) =>
                  a.id.localeCompare(b.id),
                )}
              />
            )
          }
        </Loaded>
      </div>
    </>
  );
}
