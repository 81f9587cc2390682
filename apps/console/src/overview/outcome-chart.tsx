import { durationMs, isoTime, type Overview } from '@readback/contracts';
import { Link } from '../shell/link';
import { Panel } from '../ui/layout';
import { STATUS_TONES } from '../ui/marks';
import { count, label } from '../ui/words';
import { SHOWN, tallyText, totalOf } from './read';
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

export function OutcomeChart({ overview: { series, step_ms, from } }: { overview: Overview }) {
  const top = axisTop(Math.max(...series.map(totalOf)));
  const format = formatOf(step_ms);
  const timeOf = (start: string) => format.format(new Date(start));
  const legend = (
    <ul className="legend">
      {SHOWN.map((status) => (
        <li key={status}>
          <i className={`swatch fill ${STATUS_TONES[status]}`} /> {label(status)}
        </li>
      ))}
    </ul>
  );
  return (
    <Panel title="Outcomes over time" aside={legend}>
      <figure className="chart">
        <div className="scale" aria-hidden>
          {[top, top / 2, 0].map((value) => (
            <span key={value}>{count(value)}</span>
          ))}
        </div>
        <div className="plot">
          {series.map((bucket) => {
            const { start } = bucket;
            if (totalOf(bucket) === 0) return <span key={start} />;
            const period = { from: from && from > start ? from : start, to: isoTime(Date.parse(start) + step_ms - 1) };
            const text = `${timeOf(start)}: ${tallyText(bucket)}`;
            return (
              <Link key={start} to="/claims" params={period} aria-label={text} title={text}>
                <span style={{ height: `${(100 * totalOf(bucket)) / top}%` }}>
                  <Pieces tally={bucket} />
                </span>
              </Link>
            );
          })}
        </div>
        <div className="ticks" aria-hidden>
          {Array.from({ length: TICKS }, (_, at) => (
            <span key={at}>{timeOf(series[Math.round((at * (series.length - 1)) / (TICKS - 1))]!.start)}</span>
          ))}
        </div>
      </figure>
    </Panel>
  );
}
