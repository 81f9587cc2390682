import { type Authority, type Claim, type ControlDefinition, type Level, LEVELS } from '@readback/contracts';
import { useEntry } from '../shell/reads';
import { describe } from '../trail/describe';
import { Prose } from '../ui/code';
import { Icon } from '../ui/icon';
import { Panel } from '../ui/layout';
import { AuthorityMark, Tag } from '../ui/marks';
import { EventLink } from '../ui/references';
import { Time } from '../ui/time';
import { label } from '../ui/words';
import { EVIDENCE, FINDINGS } from './findings';
import { RUNG_AGAINST, RUNG_OF, type Standing, standingOn } from './rungs';

const TURN_CHARACTERS = 600;

const QUESTIONS: Record<Level, string> = {
  claimed: 'Was it said?',
  observed: 'Was the call, or the source, seen?',
  confirmed: 'Did the tool or provider say yes?',
  verified: 'Does the system of record agree?',
};
const STANDINGS: Record<Standing, string> = {
  reached: 'Reached',
  passed: 'Not shown; the read-back stands without it',
  unreached: 'Not reached',
  refuted: 'Contradicted',
  unasked: 'The control does not ask',
};

interface Witnessed {
  id: string;
  titles: string[];
  authority?: Authority;
  at?: string;
  against?: boolean;
}

/** Each event that bears on a rung, once, with all that it is evidence of. */
function witnessesOf(claim: Claim, level: Level): Witnessed[] {
  const found = new Map<string, Witnessed>();
  const add = (id: string, title: string, facts: Partial<Witnessed>) =>
    found.set(id, { ...found.get(id), ...facts, id, titles: [...(found.get(id)?.titles ?? []), title] });
  const { id, derived_from, authority, event_ts, recorded_at } = claim;
  if (level === 'claimed')
    add(derived_from ?? id, derived_from ? 'Derived from' : 'Claim', { authority, at: event_ts ?? recorded_at });
  for (const { id, kind, authority, captured_at } of claim.evidence)
    if (RUNG_OF[kind] === level) add(id, EVIDENCE[kind], { authority, at: captured_at });
  for (const { code, evidence, contradicts } of claim.findings)
    if (RUNG_AGAINST[code] === level) for (const id of evidence) add(id, FINDINGS[code], { against: contradicts });
  return [...found.values()];
}

function Witness({ id, titles, against, ...known }: Witnessed) {
  const { data } = useEntry(id);
  const { authority = data?.authority, at = data?.event.event_ts ?? data?.recorded_at } = known;
  return (
    <li className={`witness ${authority} ${against ? 'against' : ''}`}>
      <span className="strong">{titles.join(' · ')}</span>
      <span className="row">
        {authority && <AuthorityMark authority={authority} />}
        {at && (
          <span className="muted small">
            <Time at={at} />
          </span>
        )}
        <EventLink id={id} />
      </span>
      {data && (
        <div className="muted">
          {data.event.type === 'turn' ? (
            <Prose text={data.event.text} length={TURN_CHARACTERS} />
          ) : (
            <p className="clamp">{describe(data.event)}</p>
          )}
        </div>
      )}
    </li>
  );
}

export function Ladder({ claim, control }: { claim: Claim; control?: ControlDefinition }) {
  return (
    <Panel title="Evidence">
      <ol className="ladder">
        {LEVELS.map((level) => {
          const standing = standingOn(level, claim, control);
          return (
            <li key={level} className={standing} aria-label={label(level)}>
              <span className="rung">
                <Icon name={standing === 'refuted' ? 'close' : standing === 'reached' ? 'check' : 'dot'} />
              </span>
              <div className="row spread">
                <div className="row">
                  <h3>{label(level)}</h3> <span className="muted">{QUESTIONS[level]}</span>
                </div>
                <span className="standing small">{STANDINGS[standing]}</span>
              </div>
              <ul>
                {witnessesOf(claim, level).map((witness) => (
                  <Witness key={witness.id} {...witness} />
                ))}
                {claim.missing.map(
                  (kind) =>
                    RUNG_OF[kind] === level &&
                    standing !== 'refuted' && (
                      <li key={kind}>
                        <Tag tone="warn" icon="uncertain">
                          Missing: {EVIDENCE[kind]}
                        </Tag>
                      </li>
                    ),
                )}
              </ul>
            </li>
          );
        })}
      </ol>
    </Panel>
  );
}
