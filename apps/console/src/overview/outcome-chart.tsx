import { durationMs, isoTime, type Overview } from '@readback/contracts';
import { type KeyboardEvent, useState } from 'react';
import { Link } from '../shell/link';
import { Panel } from '../ui/layout';
import { STATUS_TONES } from '../ui/marks';
import { count } from '../ui/words';
import { SHOWN, totalOf } from './read';
import { Pieces } from './split';

const TICKS = 5;
const DAY_MS = durationMs('1d');
const CLOCK = { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' } as const;
const DAY = { month: 'short', day: 'numeric' } as const;

/** An even number, a little above the largest, so that the middle of the axis is whole too. */
function axisTop(largest: number): number {
  const unit = 2 * 10 ** Math.max(0, Math.floor(Math.log10(Math.max(largest, 1) / 4)));
  return Math.max(2, Math.ceil(largest / unit) * unit);
}

function formatOf(step: number): Intl.DateTimeFormat {
  // Buckets of whole days start at midnight UTC.
  if (step >= DAY_MS) return new Intl.DateTimeFormat('en', { ...DAY, year: 'numeric', timeZone: 'UTC' });
  return new Intl.DateTimeFormat('en', step >= durationMs('30m') ? { ...DAY, ...CLOCK } : CLOCK);
}

const STEPS: Record<string, number | undefined> = { ArrowLeft: -1, ArrowRight: 1 };

/** The plot is one link, to the claims of the bar that the pointer or the arrow keys are on. */
export function OutcomeChart({ overview: { series, step_ms, from, counts } }: { overview: Overview }) {
  const [at, setAt] = useState<number>();
  const chosen = at === undefined ? undefined : series[at];
  const top = axisTop(Math.max(...series.map(totalOf)));
  const format = formatOf(step_ms);
  const timeOf = (start: string) => format.format(new Date(start));
  const period = chosen && {
    from: from && from > chosen.start ? from : chosen.start,
    to: isoTime(Date.parse(chosen.start) + step_ms - 1),
  };
  const step = ({ key }: KeyboardEvent) => {
    const by = STEPS[key];
    if (by) setAt(Math.max(0, Math.min(series.length - 1, (at ?? series.length) + by)));
  };
  const legend = (
    <div className="row" aria-live="polite">
      {chosen && <strong>From {timeOf(chosen.start)}</strong>}
      <ul className="legend">
        {SHOWN.map((status) => (
          <li key={status}>
            <i className={`swatch fill ${STATUS_TONES[status]}`} /> {count((chosen ?? counts)[status])} {status}
          </li>
        ))}
      </ul>
    </div>
  );
  return (
    <Panel title="Outcomes over time" aside={legend}>
      <figure className="chart">
        <div className="scale" aria-hidden>
          {[top, top / 2, 0].map((value) => (
            <span key={value}>{count(value)}</span>
          ))}
        </div>
        <Link
          to="/claims"
          params={period ?? { from }}
          className="plot"
          aria-label="Claims over time. The left and right arrow keys choose a period."
          onKeyDown={step}
          onMouseLeave={() => setAt(undefined)}
          onBlur={() => setAt(undefined)}
        >
          {series.map((bucket, index) => (
            <span
              key={bucket.start}
              className={index === at ? 'chosen' : undefined}
              onPointerEnter={() => setAt(index)}
            >
              <span style={{ height: `${(100 * totalOf(bucket)) / top}%` }}>
                <Pieces tally={bucket} />
              </span>
            </span>
          ))}
        </Link>
        <div className="ticks" aria-hidden>
          {Array.from({ length: TICKS }, (_, at) => (
            <span key={at}>{timeOf(series[Math.round((at * (series.length - 1)) / (TICKS - 1))]!.start)}</span>
          ))}
        </div>
      </figure>
    </Panel>
  );
}
