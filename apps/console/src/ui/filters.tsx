import { type ReactNode, useEffect, useState } from 'react';
import { amend, go, type Params, useAddress } from '../shell/address';
import { Link } from '../shell/link';
import { Field, Form } from './form';
import { Icon } from './icon';
import { fieldTime, Time, timeOfField } from './time';
import { label } from './words';

const TYPING_PAUSE_MS = 250;
const PERIOD = ['from', 'to'];

/** The filters of these names that the address holds. The server validates them. */
export function useFilters(names: string[]): Params {
  const { params } = useAddress();
  return Object.fromEntries(names.flatMap((name) => (params[name] ? [[name, params[name]]] : [])));
}

export function Search({ name, title }: { name: string; title: string }) {
  const value = useAddress().params[name] ?? '';
  const [typed, setTyped] = useState<string>();
  if (typed === value) setTyped(undefined);
  useEffect(() => {
    if (typed === undefined) return;
    const timer = setTimeout(() => amend({ [name]: typed }), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [name, typed]);
  return (
    <label className="search">
      <Icon name="search" />
      <input
        type="search"
        aria-label={title}
        placeholder={title}
        value={typed ?? value}
        onChange={({ target }) => setTyped(target.value)}
      />
    </label>
  );
}

interface ChoiceProps {
  name: string;
  title?: string;
  options: readonly string[];
  /** What it means when nothing is chosen. */
  unset?: string;
  titleOf?: (option: string) => string;
}

export function Choice({
  name,
  title = label(name),
  options,
  unset = `Any ${title.toLowerCase()}`,
  titleOf = label,
}: ChoiceProps) {
  const value = useAddress().params[name] ?? '';
  return (
    <select aria-label={title} value={value} onChange={({ target }) => go(undefined, { [name]: target.value })}>
      <option value="">{unset}</option>
      {options.map((option) => (
        <option key={option} value={option}>
          {titleOf(option)}
        </option>
      ))}
    </select>
  );
}

/** A row of filters. Those named in `exact`, and the period, are set in a form that opens, and shown as chips. */
export function FilterBar({ exact, children }: { exact: string[]; children?: ReactNode }) {
  const set = useFilters([...exact, ...PERIOD]);
  const [open, setOpen] = useState(false);
  const apply = ({ from, to, ...names }: Params) => {
    go(undefined, { ...names, from: timeOfField(from), to: timeOfField(to) });
    setOpen(false);
  };
  return (
    <search className="filters">
      <div className="row">
        {children}
        <button aria-expanded={open} onClick={() => setOpen(!open)}>
          More filters
        </button>
        {Object.entries(set).map(([name, value]) => (
          <Link key={name} params={{ [name]: undefined }} className="chip" title="Remove this filter">
            <span className="muted">{label(name)}</span>
            <span className="clip">{PERIOD.includes(name) ? <Time at={value!} /> : value}</span>
            <Icon name="close" />
          </Link>
        ))}
      </div>
      {open && (
        <Form key={JSON.stringify(set)} className="fields" onValues={apply}>
          {exact.map((name) => (
            <Field key={name} label={label(name)}>
              <input name={name} defaultValue={set[name]} />
            </Field>
          ))}
          {PERIOD.map((name) => (
            <Field key={name} label={label(name)}>
              <input name={name} type="datetime-local" step={1} defaultValue={fieldTime(set[name])} />
            </Field>
          ))}
          <button className="primary">Apply</button>
        </Form>
      )}
    </search>
  );
}
