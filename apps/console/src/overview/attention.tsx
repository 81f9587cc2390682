import type { Overview } from '@readback/contracts';
import type { ReactNode } from 'react';
import { FINDINGS } from '../claims/findings';
import { Link, type Target } from '../shell/link';
import { useRead } from '../shell/reads';
import { Icon, type IconName } from '../ui/icon';
import { Panel } from '../ui/layout';
import { Empty, Fault, Loaded, Notice, type Tone } from '../ui/states';
import { Time } from '../ui/time';
import { count, counted, share } from '../ui/words';
import { totalOf } from './read';

const COUNTED_QUESTIONS = 99;
const LATEST = 5;

interface TileProps extends Target {
  title: string;
  value?: number;
  /** There are more than `value`. */
  more?: boolean;
  icon: IconName;
  tone: Tone;
  children: ReactNode;
}

function Tile({ title, value, more, icon, tone, children, ...target }: TileProps) {
  return (
    <Link {...target} className={`panel tile ${value ? tone : 'plain'}`}>
      <span className="row">
        <Icon name={icon} /> {title}
      </span>
      <strong>{value === undefined ? '–' : `${count(value)}${more ? '+' : ''}`}</strong>
      <span className="muted small clip">{children}</span>
    </Link>
  );
}

export function Attention({ overview: { counts, overdue, unreachable, from } }: { overview: Overview }) {
  const questions = useRead(['open questions'], (client, moment) =>
    client.questions.list({ ...moment, limit: COUNTED_QUESTIONS }),
  );
  const oldest = questions.data?.items[0];
  return (
    <section aria-label="Needs attention" className="stack">
      <div className="tiles">
        <Tile
          title="Contradicted"
          value={counts.contradicted}
          icon="contradicted"
          tone="bad"
          to="/claims"
          params={{ status: 'contradicted', from }}
        >
          {share(counts.contradicted, totalOf(counts))} of {counted(totalOf(counts), 'claim')}
        </Tile>
        <Tile
          title="Uncertain too long"
          value={overdue.count}
          icon="uncertain"
          tone="warn"
          to="/claims"
          params={{ status: 'uncertain', from, to: overdue.before }}
        >
          Made before <Time at={overdue.before} form="clock" />
        </Tile>
        <Tile
          title="Open questions"
          value={questions.data?.items.length}
          more={Boolean(questions.data?.next)}
          icon="question"
          tone="warn"
          to="/questions"
        >
          {oldest ? (
            <>
              Since <Time at={oldest.recorded_at} />
            </>
          ) : (
            questions.data && 'Nobody is waiting'
          )}
        </Tile>
        <Tile
          title="Unreachable"
          value={unreachable.length}
          icon="unbound"
          tone="warn"
          to="/claims"
          params={{ finding: 'unverifiable' }}
        >
          Systems of record
        </Tile>
      </div>
      <Fault error={questions.error} />
      {unreachable.map(({ capability, reason, read_at, claim, claims }) => (
        <Notice key={capability} tone="warn">
          <strong className="text">{capability}</strong> gave no answer at <Time at={read_at} />:{' '}
          <span className="text">{reason}</span>.{' '}
          <Link to={`/claims/${claim}`}>{counted(claims, 'claim is', 'claims are')} waiting on it</Link>.
        </Notice>
      ))}
    </section>
  );
}

export function LatestContradictions({ overview: { from }, last }: { overview: Overview; last?: string }) {
  const claims = useRead(['latest contradictions', last], (client, moment) =>
    client.claims.list({ ...moment, status: 'contradicted', from, limit: LATEST }),
  );
  const aside = (
    <Link to="/claims" params={{ status: 'contradicted', from }}>
      See all
    </Link>
  );
  return (
    <Panel title="Latest contradictions" aside={aside} flush>
      <Loaded query={claims}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty icon="supported" title="No claim is contradicted" />
          ) : (
            <ul className="lines bad">
              {items.map(({ id, summary, findings, agent, recorded_at, event_ts }) => {
                const { code, message } = findings.find(({ contradicts }) => contradicts)!;
                return (
                  <li key={id} className="contradiction">
                    <Icon name="contradicted" />
                    <Link to={`/claims/${id}`} className="title clip">
                      {summary}
                    </Link>
                    <span className="muted small">
                      <Time at={event_ts ?? recorded_at} />
                    </span>
                    <span className="muted small clip">
                      <span className="toned strong">{FINDINGS[code]}</span> · {message}
                    </span>
                    <span className="muted small clip">{agent}</span>
                  </li>
                );
              })}
            </ul>
          )
        }
      </Loaded>
    </Panel>
  );
}
