import type { Claim, Entry, EventOf } from '@readback/contracts';
import { memo, type ReactNode } from 'react';
import { FINDINGS, testedText } from '../claims/findings';
import { Link } from '../shell/link';
import { describe } from '../trail/describe';
import { Prose } from '../ui/code';
import { Icon, type IconName } from '../ui/icon';
import { AuthorityMark, GradeMark, STATUS_TONES, Tag } from '../ui/marks';
import { EventLink } from '../ui/references';
import { Time } from '../ui/time';
import { counted, label } from '../ui/words';
import type { Fact, Fold, Row } from './timeline';

const TURN_CHARACTERS = 1_500;
const NAMED_CALLS = 4;

interface FrameProps {
  icon: IconName;
  className: string;
  head: ReactNode;
  /** The raw event. */
  source: Pick<Entry, 'id' | 'authority'> & { at: string };
  children?: ReactNode;
}

function Frame({ icon, className, head, source: { id, authority, at }, children }: FrameProps) {
  return (
    <div className={`step ${className} ${authority}`}>
      <span className="node">
        <Icon name={icon} />
      </span>
      <div className="body">
        <div className="row">
          {head}
          <span className="row source muted small">
            <AuthorityMark authority={authority} />
            <Time at={at} form="clock" />
            <EventLink id={id} />
          </span>
        </div>
        {children}
      </div>
    </div>
  );
}

function ClaimRow({ claim }: { claim: Claim }) {
  const { id, derived_from, authority, event_ts, recorded_at, status, findings } = claim;
  const head = (
    <>
      <strong>{derived_from ? 'Derived claim' : 'Claim'}</strong>
      <GradeMark {...claim} />
      {claim.superseded_by.length > 0 && <Tag icon="replay">Superseded</Tag>}
    </>
  );
  return (
    <Frame
      icon={status}
      className={`card ${status} ${STATUS_TONES[status]}`}
      head={head}
      source={{ id: derived_from ?? id, authority, at: event_ts ?? recorded_at }}
    >
      <Link to={`/claims/${id}`} className="title clamp">
        {claim.summary}
      </Link>
      <p className="muted small text">{testedText(claim)}</p>
      {findings.map(({ code, message }) => (
        <p key={code} className="small text">
          <strong className="toned">{FINDINGS[code]}:</strong> {message}
        </p>
      ))}
    </Frame>
  );
}

const Rule = ({ rule: { id, version, text } }: Pick<EventOf<'decision'>, 'rule'>) => (
  <blockquote className="text small">
    Rule <code>{id}</code>
    {version !== undefined && `, version ${version}`}
    {text && `: ${text}`}
  </blockquote>
);

interface Opening {
  open: boolean;
  onToggle: () => void;
}

function FactRow({ fact, open, onToggle }: { fact: Fact } & Opening) {
  const { entry, unbound, contradicts, awaited, inFold } = fact;
  const { event } = entry;
  const source = { ...entry, at: event.event_ts ?? entry.recorded_at };
  const marks = (
    <>
      {contradicts && event.type !== 'run_end' && (
        <Tag tone="bad" icon="contradicted">
          Contradicts a claim
        </Tag>
      )}
      {awaited && (
        <Tag tone="warn" icon="clock">
          No result
        </Tag>
      )}
      {unbound && (
        <Tag tone="warn" icon="unbound">
          Unbound
        </Tag>
      )}
    </>
  );
  if (event.type === 'turn' && !inFold) {
    const isInstruction = event.role === 'system' || event.role === 'developer';
    const name = isInstruction ? (
      <button className="quiet opener" aria-expanded={open} onClick={onToggle}>
        <Icon name="right" /> {label(event.role)} instructions
      </button>
    ) : (
      <strong>{label(event.role)}</strong>
    );
    const head = (
      <>
        {name}
        <span className="muted small">Turn {event.turn}</span>
        {marks}
      </>
    );
    return (
      <Frame
        icon={isInstruction ? 'file' : event.role === 'user' ? 'person' : 'agent'}
        className={`turn ${event.role}`}
        head={head}
        source={source}
      >
        {(open || !isInstruction) && event.text && (
          <Prose text={event.text} length={isInstruction ? undefined : TURN_CHARACTERS} />
        )}
      </Frame>
    );
  }
  if (event.type === 'decision' || event.type === 'refusal') {
    const isDecision = event.type === 'decision';
    const head = (
      <>
        <strong>{label(event.type)}</strong>
        <Tag>{label(isDecision ? event.outcome : event.code)}</Tag>
      </>
    );
    return (
      <Frame icon="control" className="card" head={head} source={source}>
        <Prose text={isDecision ? event.summary : `Readback refused an item of ${event.by.publisher}.`} />
        <Rule rule={event.rule} />
      </Frame>
    );
  }
  const isQuestion = event.type === 'question';
  const hasFailed = (event.type === 'result' || event.type === 'ack') && event.ok === false;
  const head = (
    <>
      <strong>{event.type === 'action' ? 'Call' : label(event.type)}</strong>
      {hasFailed && (
        <Tag tone="bad" icon="close">
          Failed
        </Tag>
      )}
      {marks}
    </>
  );
  return (
    <Frame
      icon={isQuestion ? 'question' : event.type === 'action' ? 'call' : 'dot'}
      className={inFold ? 'fact in-fold' : 'fact'}
      head={head}
      source={source}
    >
      {isQuestion ? (
        <Link to={`/questions/${entry.id}`} className="text">
          {describe(event)}
        </Link>
      ) : (
        <code className="muted">{describe(event)}</code>
      )}
      {unbound && <p className="small">Nothing binds it: {unbound}.</p>}
    </Frame>
  );
}

function FoldRow({ fold: { facts, open }, onToggle }: { fold: Fold; onToggle: () => void }) {
  const calls = facts.flatMap(({ entry: { event } }) => (event.type === 'action' ? event.name : []));
  const names = [
    ...new Set(calls.length > 0 ? calls : facts.map(({ entry }) => label(entry.event.type).toLowerCase())),
  ];
  const { authority } = facts[0]!.entry;
  return (
    <div className={`step fold ${authority}`}>
      <span className="node">
        <Icon name="check" />
      </span>
      <button className="quiet opener" aria-expanded={open} onClick={onToggle}>
        <Icon name="right" />
        {calls.length > 0 && `${counted(calls.length, 'call')}, `}
        {counted(facts.length, 'event')}
        <code className="clip">
          {names.slice(0, NAMED_CALLS).join(', ')}
          {names.length > NAMED_CALLS && ', …'}
        </code>
        <AuthorityMark authority={authority} />
      </button>
    </div>
  );
}

interface RowProps {
  row: Row;
  /** Of instructions. A fold knows whether it is open. */
  open: boolean;
  onToggle: (key: string) => void;
}

/** Scrolling draws only the rows that come into view. */
export const TimelineRow = memo(function TimelineRow({ row, open, onToggle }: RowProps) {
  if (row.kind === 'claim') return <ClaimRow claim={row.claim} />;
  const toggle = () => onToggle(row.key);
  return row.kind === 'fold' ? (
    <FoldRow fold={row} onToggle={toggle} />
  ) : (
    <FactRow fact={row} open={open} onToggle={toggle} />
  );
});
