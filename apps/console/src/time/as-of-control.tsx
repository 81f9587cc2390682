import { durationMs, isoTime } from '@readback/contracts';
import { useQuery } from '@tanstack/react-query';
import { useRef, useState } from 'react';
import { amend, go, isPresent, type Moment, PRESENT, useMoment } from '../shell/address';
import { Link } from '../shell/link';
import { useRead } from '../shell/reads';
import { may, useSession } from '../shell/session';
import { Field, Form } from '../ui/form';
import { Icon } from '../ui/icon';
import { fieldTime, Time, timeOfField } from '../ui/time';
import './time.css';

const AGO = { '1h': '1 hour ago', '24h': '1 day ago', '7d': '1 week ago' };
const LAST_ENTRY = { limit: 1, order: 'newest' } as const;

/** The last entry at the console's moment. */
const useLastEntry = () =>
  useRead(['last entry'], (client, moment) => client.events.list({ ...moment, ...LAST_ENTRY }));

/** Picks an entry of the log. The views follow once the slider is let go. */
function Scrubber() {
  const { client } = useSession();
  const head = useQuery({ queryKey: ['last entry', PRESENT], queryFn: () => client.events.list(LAST_ENTRY) });
  const [{ as_of_seq }, last] = [useMoment(), useLastEntry()];
  const [dragged, setDragged] = useState<number>();
  const max = head.data?.as_of_seq ?? 0;
  const seq = dragged ?? last.data?.as_of_seq ?? Number(as_of_seq ?? max);
  if (dragged !== undefined && as_of_seq === String(dragged)) setDragged(undefined);
  const settle = () => dragged !== undefined && amend({ as_of: undefined, as_of_seq: String(dragged) });
  return (
    <Field label={`Or an entry: #${seq} of ${max}`}>
      <input
        type="range"
        max={max}
        value={seq}
        onChange={({ target }) => setDragged(target.valueAsNumber)}
        onPointerUp={settle}
        onKeyUp={settle}
        onBlur={settle}
      />
    </Field>
  );
}

export function AsOfControl() {
  const moment = useMoment();
  const popover = useRef<HTMLDivElement>(null);
  const travel = (as_of?: string) => {
    go(undefined, { as_of, as_of_seq: undefined } satisfies Moment);
    popover.current?.hidePopover();
  };
  return (
    <div className="row">
      {!isPresent(moment) && (
        <Link params={{ ...PRESENT }} className="button">
          Back to now
        </Link>
      )}
      <button popoverTarget="as-of">
        <Icon name="clock" /> As of{isPresent(moment) ? ': now' : '…'}
      </button>
      <div ref={popover} id="as-of" popover="auto" role="dialog" aria-label="As of" className="panel as-of">
        <div className="inside stack">
          <p className="muted">See every view as it stood at an earlier moment.</p>
          <Form key={moment.as_of} className="when" onValues={({ time }) => travel(timeOfField(time))}>
            <Field label="Time, in your zone">
              <input name="time" type="datetime-local" step={1} required defaultValue={fieldTime(moment.as_of)} />
            </Field>
            <button className="primary">Go</button>
          </Form>
          <div className="row">
            {Object.entries(AGO).map(([span, title]) => (
              <button key={span} onClick={() => travel(isoTime(Date.now() - durationMs(span)))}>
                {title}
              </button>
            ))}
          </div>
          <Scrubber />
        </div>
      </div>
    </div>
  );
}

/** Says whether the console shows the present and, if not, what it shows. */
export function PastBanner({ connected }: { connected: boolean }) {
  const [{ role }, moment, { data }] = [useSession(), useMoment(), useLastEntry()];
  const time = moment.as_of ?? data?.items[0]?.recorded_at;
  if (isPresent(moment)) {
    return (
      <p className={`row moment ${connected ? 'good' : 'warn'}`} role="status">
        {connected ? <i className="pulse" /> : <Icon name="uncertain" />}
        <strong>{connected ? 'Live' : 'Not connected; trying again'}</strong>
        {data && (
          <span className="muted" aria-hidden>
            entry #{data.as_of_seq}
          </span>
        )}
      </p>
    );
  }
  return (
    <p className="row moment" role="status">
      <Icon name="replay" />
      <strong className="text">
        {moment.view ? `Replay “${moment.view}”, not the live grades` : 'Not the present'}
      </strong>
      {time && (
        <span>
          as of <Time at={time} form="full" />
        </span>
      )}
      {data && <span>{data.as_of_seq < 0 ? 'before the first entry' : `entry #${data.as_of_seq}`}</span>}
      {moment.view ? (
        <Link to="/replays" params={{ id: moment.view }}>
          See its differences
        </Link>
      ) : (
        may(role, 'read_all') && <Link to="/compare">Compare with now</Link>
      )}
    </p>
  );
}
