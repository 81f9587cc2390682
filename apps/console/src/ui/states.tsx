import { messageOf } from '@readback/contracts';
import { RequestError } from '@readback/sdk';
import { Component, type ReactNode } from 'react';
import { Icon, type IconName } from './icon';

export const Loading = () => (
  <div className="loading" role="status" aria-busy aria-label="Loading">
    <i />
    <i />
    <i />
  </div>
);

export function Empty({ title, icon = 'search', children }: { title: string; icon?: IconName; children?: ReactNode }) {
  return (
    <div className="empty">
      <Icon name={icon} />
      <p className="strong">{title}</p>
      {children && <div className="muted">{children}</div>}
    </div>
  );
}

export type Tone = 'good' | 'bad' | 'warn' | 'plain';
const TONE_ICONS = { good: 'supported', bad: 'contradicted', warn: 'uncertain', plain: 'unchecked' } as const;

export function Notice({ tone, role, children }: { tone: Tone; role?: 'alert' | 'status'; children: ReactNode }) {
  return (
    <div className={`notice ${tone}`} role={role}>
      <Icon name={TONE_ICONS[tone]} />
      <div className="grow">{children}</div>
    </div>
  );
}

export function Fault({ error, onRetry }: { error?: Error | null; onRetry?: () => unknown }) {
  if (!error) return null;
  const message = messageOf(error);
  const mayMend = !(error instanceof RequestError) || error.retryable || error.code === 'internal';
  return (
    <Notice tone="bad" role="alert">
      <div className="row spread">
        <span className="text">{message.charAt(0).toUpperCase() + message.slice(1)}</span>
        {onRetry && mayMend && <button onClick={() => onRetry()}>Try again</button>}
      </div>
    </Notice>
  );
}

interface Query<T> {
  data: T | undefined;
  error: Error | null;
  refetch(): unknown;
}

/** The loading and error states of a read. What was read before stays, under the error of a later read. */
export function Loaded<T>({ query, children }: { query: Query<T>; children: (data: T) => ReactNode }) {
  return (
    <>
      <Fault error={query.error} onRetry={() => query.refetch()} />
      {query.data === undefined ? !query.error && <Loading /> : children(query.data)}
    </>
  );
}

/** Keeps a view that fails to draw from taking the navigation with it. */
export class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError = (error: Error) => ({ error });

  override render() {
    const { error } = this.state;
    return error ? <Fault error={error} onRetry={() => location.reload()} /> : this.props.children;
  }
}
