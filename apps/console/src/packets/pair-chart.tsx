import type { Comparison } from '@readback/contracts';
import type { ReactNode } from 'react';
import { counted } from '../ui/words';
import { changeText, figure } from './figures';

/** The lowest and highest of some values, zero included, since every bar starts there. */
export function rangeOf(values: (number | null)[]): [number, number] {
  return values.reduce<[number, number]>(
    ([low, high], value) => [Math.min(low, value ?? 0), Math.max(high, value ?? 0)],
    [0, 0],
  );
}

export const valuesOf = ({ current_value, baseline_value }: Comparison) => [current_value, baseline_value];

interface BarProps {
  name: ReactNode;
  value: number | null;
  unit: string;
  range: [number, number];
  isCurrent?: boolean;
}

export function Bar({ name, value, unit, range: [low, high], isCurrent }: BarProps) {
  const percent = (length: number) => `${(100 * length) / (high - low || 1)}%`;
  return (
    <div className={isCurrent ? 'bar current' : 'bar'}>
      <span className="small muted">{name}</span>
      <span>
        {value !== null && (
          <i style={{ marginLeft: percent(Math.min(0, value) - low), width: percent(Math.abs(value)) }} />
        )}
      </span>
      <span className="small number">{figure(value, unit)}</span>
    </div>
  );
}

interface PairProps {
  title: ReactNode;
  of: Comparison;
  unit: string;
  range?: [number, number];
}

/** A value beside its own baseline. */
export function Pair({ title, of, unit, range = rangeOf(valuesOf(of)) }: PairProps) {
  return (
    <li>
      <div className="row spread">
        <span className="row text strong">{title}</span>
        <span className="muted small">
          {changeText(of, unit)} · {counted(of.population, 'row')}
        </span>
      </div>
      <Bar name="Current" value={of.current_value} unit={unit} range={range} isCurrent />
      <Bar name="Baseline" value={of.baseline_value} unit={unit} range={range} />
    </li>
  );
}
