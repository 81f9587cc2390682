import { type Authority, type Claim, type Level, LEVELS, type Status } from '@readback/contracts';
import type { ReactNode } from 'react';
import { Icon, type IconName } from './icon';
import type { Tone } from './states';
import { label } from './words';

export const STATUS_TONES: Record<Status, Tone> = {
  supported: 'good',
  contradicted: 'bad',
  uncertain: 'warn',
  unchecked: 'plain',
};

export const Tag = ({ tone = 'plain', icon, children }: { tone?: Tone; icon?: IconName; children: ReactNode }) => (
  <span className={`tag ${tone}`}>
    {icon && <Icon name={icon} />}
    {children}
  </span>
);

export const StatusMark = ({ status }: { status: Status }) => (
  <Tag tone={STATUS_TONES[status]} icon={status}>
    {label(status)}
  </Tag>
);

export const LevelMark = ({ level }: { level: Level }) => (
  <span className="level">
    <span aria-hidden>
      {LEVELS.map((rung, at) => (
        <i key={rung} className={at <= LEVELS.indexOf(level) ? 'reached' : undefined} />
      ))}
    </span>
    {label(level)}
  </span>
);

export const GradeMark = ({ status, level }: Pick<Claim, 'status' | 'level'>) => (
  <span className="grade">
    <StatusMark status={status} />
    <LevelMark level={level} />
  </span>
);

const AUTHORITY_HINTS: Record<Authority, string> = {
  reported: 'The agent’s own account. It raises no grade.',
  observed: 'Recorded by trusted code, a person or Readback itself.',
};

export const AuthorityMark = ({ authority }: { authority: Authority }) => (
  <span className={`authority ${authority}`} title={AUTHORITY_HINTS[authority]}>
    <Icon name={authority} />
    {label(authority)}
  </span>
);
