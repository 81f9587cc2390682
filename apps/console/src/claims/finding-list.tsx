import type { Finding } from '@readback/contracts';
import { EventLink } from '../ui/references';
import { Notice } from '../ui/states';
import { FINDINGS } from './findings';

export function FindingList({ findings }: { findings: Finding[] }) {
  return findings.map(({ code, message, contradicts, evidence }) => (
    <Notice key={code} tone={contradicts ? 'bad' : 'warn'}>
      <div className="row spread">
        <span className="row">
          <strong>{FINDINGS[code]}</strong>
          <code className="muted">{code}</code>
          {!contradicts && <span className="muted small">does not contradict</span>}
        </span>
        <span className="row">
          {evidence.map((id) => (
            <EventLink key={id} id={id} />
          ))}
        </span>
      </div>
      <p className="text">{message}</p>
    </Notice>
  ));
}
