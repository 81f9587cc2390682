import type { Claim } from '@readback/contracts';
import { Link } from '../shell/link';
import { LevelMark, STATUS_TONES, StatusMark } from '../ui/marks';
import { EventLink } from '../ui/references';
import type { Column } from '../ui/table';
import { Time } from '../ui/time';
import { FINDINGS, testedText } from './findings';

export function ClaimCell({ claim }: { claim: Claim }) {
  const { id, summary, findings, status, assertion, superseded_by } = claim;
  const shown = status === 'contradicted' ? findings.filter(({ contradicts }) => contradicts) : findings;
  return (
    <>
      <Link to={`/claims/${id}`} className="title clamp">
        {summary}
      </Link>
      <span className="clip muted small" title={assertion}>
        {superseded_by.length > 0 && 'Superseded · '}
        {shown.length > 0 && (
          <span className={`${STATUS_TONES[status]} toned strong`}>
            {shown.map(({ code }) => FINDINGS[code]).join(', ')} ·{' '}
          </span>
        )}
        {testedText(claim)}
      </span>
    </>
  );
}

export const CLAIM_COLUMNS: Column<Claim>[] = [
  { title: 'Status', cell: ({ status }) => <StatusMark status={status} /> },
  { title: 'Claim', kind: 'main', cell: (claim) => <ClaimCell claim={claim} /> },
  { title: 'Level', cell: ({ level }) => <LevelMark level={level} /> },
  {
    title: 'Control and agent',
    kind: 'minor',
    cell: ({ control, agent, publisher }) => (
      <>
        <span className="clip">{control?.id ?? '–'}</span>
        <span className="clip muted small">{agent ?? `published by ${publisher}`}</span>
      </>
    ),
  },
  {
    title: 'When',
    cell: ({ event_ts, recorded_at }) => (
      <span className="muted small">
        <Time at={event_ts ?? recorded_at} />
      </span>
    ),
  },
  { title: 'Event', kind: 'minor', cell: ({ id, derived_from }) => <EventLink id={derived_from ?? id} /> },
];
