import { Fragment, type ReactNode } from 'react';
import { Link } from '../shell/link';
import { Icon } from './icon';

interface HeadingProps {
  title: string;
  /** The list that this page belongs to. */
  parent?: [title: string, path: string];
  actions?: ReactNode;
  children?: ReactNode;
}

export function Heading({ title, parent, actions, children }: HeadingProps) {
  return (
    <header className="heading">
      <title>{`${title.slice(0, 80)} · Readback`}</title>
      <div className="grow">
        {parent && (
          <Link to={parent[1]} className="crumb">
            {parent[0]} <Icon name="right" />
          </Link>
        )}
        <h1 className={title.length > 110 ? 'text lengthy' : 'text'}>{title}</h1>
        {children && <div className="row muted">{children}</div>}
      </div>
      {actions && <div className="row">{actions}</div>}
    </header>
  );
}

interface PanelProps {
  title: string;
  aside?: ReactNode;
  /** The content reaches the edges, as a table's does. */
  flush?: boolean;
  className?: string;
  children: ReactNode;
}

export function Panel({ title, aside, flush, className = '', children }: PanelProps) {
  return (
    <section className={`panel ${className}`} aria-label={title}>
      <header>
        <h2 className="text">{title}</h2>
        {aside && <div className="row muted small">{aside}</div>}
      </header>
      {flush ? children : <div className="inside stack">{children}</div>}
    </section>
  );
}

/** Names and values. A fact without a value is left out. */
export function Facts({ of }: { of: Record<string, ReactNode> }) {
  return (
    <dl className="facts">
      {Object.entries(of).map(
        ([name, value]) =>
          (value || value === 0) && (
            <Fragment key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </Fragment>
          ),
      )}
    </dl>
  );
}
