import { type Claim, type ControlDefinition, type Evidence, type Level, LEVELS } from '@readback/contracts';
import { useEntry } from '../shell/reads';
import { describe } from '../trail/describe';
import { Icon } from '../ui/icon';
import { Panel } from '../ui/layout';
import { AuthorityMark, Tag } from '../ui/marks';
import { EventLink } from '../ui/references';
import { Time } from '../ui/time';
import { label } from '../ui/words';
import { EVIDENCE } from './findings';
import { RUNG_OF, type Standing, standingOn } from './rungs';

const MEANINGS: Record<Level, string> = {
  claimed: 'Somebody said so',
  observed: 'The call, or the source, was seen',
  confirmed: 'The tool or provider said yes',
  verified: 'The system of record agrees',
};
const STANDINGS: Record<Standing, string> = {
  reached: 'Reached',
  passed: 'Not shown; the read-back stands without it',
  unreached: 'Not reached',
  unasked: 'The control does not ask for this',
};

type WitnessProps = Pick<Evidence, 'id' | 'authority' | 'captured_at'> & { title: string };

function Witness({ title, id, authority, captured_at }: WitnessProps) {
  const { data } = useEntry(id);
  return (
    <li className={`witness ${authority}`}>
      <span className="strong">{title}</span>
      <span className="row">
        <AuthorityMark authority={authority} />
        <span className="muted small">
          <Time at={captured_at} />
        </span>
        <EventLink id={id} />
      </span>
      {data && <span className="clamp muted">{describe(data.event)}</span>}
    </li>
  );
}

export function Ladder({ claim, control }: { claim: Claim; control?: ControlDefinition }) {
  const { id, derived_from, authority, event_ts, recorded_at, evidence, missing, findings } = claim;
  const isRefuted = findings.some(({ code }) => code === 'not_applied' || code === 'reversed');
  return (
    <Panel title="Evidence">
      <ol className="ladder">
        {LEVELS.map((level) => {
          const standing = standingOn(level, claim, control);
          const fails = level === 'verified' && isRefuted;
          return (
            <li key={level} className={fails ? 'refuted' : standing} aria-label={label(level)}>
              <span className="rung">
                <Icon name={fails ? 'close' : standing === 'reached' ? 'check' : 'dot'} />
              </span>
              <div className="row spread">
                <span className="row">
                  <h3>{label(level)}</h3> <span className="muted">{MEANINGS[level]}</span>
                </span>
                <span className="standing small">{fails ? 'The read-back disagrees' : STANDINGS[standing]}</span>
              </div>
              <ul>
                {level === 'claimed' && (
                  <Witness
                    title={derived_from ? 'Derived from' : 'Claim'}
                    id={derived_from ?? id}
                    authority={authority}
                    captured_at={event_ts ?? recorded_at}
                  />
                )}
                {evidence.map(
                  (item) =>
                    RUNG_OF[item.kind] === level && (
                      <Witness key={item.kind + item.id} title={EVIDENCE[item.kind]} {...item} />
                    ),
                )}
                {missing.map(
                  (kind) =>
                    RUNG_OF[kind] === level && (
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
