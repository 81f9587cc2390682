import type { CheckReport, Outcome } from '@readback/contracts';
import { Code, JsonBlock } from '../ui/code';
import { Panel } from '../ui/layout';
import { Tag } from '../ui/marks';
import { Time } from '../ui/time';

const METHODS: Record<string, string> = {
  api: 'a call to its API',
  sql: 'a query of its database',
  fixture: 'a fixture file, which is no live system',
  event: 'the latest state that it published',
  tool_result: 'the tool’s own result, accepted as authoritative',
  citation: 'reading the cited source',
};

function OutcomeTag({ outcome }: { outcome?: Outcome }) {
  if (outcome === 'match')
    return (
      <Tag tone="good" icon="supported">
        Match
      </Tag>
    );
  if (outcome === 'mismatch')
    return (
      <Tag tone="bad" icon="contradicted">
        Mismatch
      </Tag>
    );
  return (
    <Tag tone="warn" icon="uncertain">
      {outcome ? 'Inconclusive' : 'Not read'}
    </Tag>
  );
}

function Check({ check }: { check: CheckReport }) {
  const { capability, entity, expect, assert, absent, method, outcome, read_at, state, reason } = check;
  return (
    <li className="stack tight">
      <div className="row spread">
        <code className="strong">
          {capability}({entity})
        </code>
        <OutcomeTag outcome={outcome} />
      </div>
      {entity === undefined ? (
        <p className="muted">It cannot be read until each of its templates has a value.</p>
      ) : (
        <div className={`beside ${outcome ?? ''}`}>
          <div className="stack tight" role="group" aria-label="Expected">
            <span className="muted small">Expected</span>
            {expect && <JsonBlock value={expect} />}
            {assert && <Code text={assert} />}
            {absent && <Code text="No such record" />}
          </div>
          <div className="stack tight" role="group" aria-label="Observed">
            <span className="muted small">Observed</span>
            {state !== undefined ? (
              <JsonBlock value={state} />
            ) : (
              <Code
                text={reason ?? (!outcome ? 'No read is recorded' : absent ? 'No such record' : 'No field was kept')}
              />
            )}
          </div>
        </div>
      )}
      {read_at && (
        <p className="muted small text">
          Read at <Time at={read_at} />
          {method && (
            <>
              {' '}
              by {METHODS[method] ?? method} (<code>{method}</code>)
            </>
          )}
          {state !== undefined && reason && `: ${reason}`}
        </p>
      )}
    </li>
  );
}

export const Checks = ({ checks }: { checks: CheckReport[] }) =>
  checks.length > 0 && (
    <Panel title="System of record" flush>
      <ul className="lines">
        {checks.map((check, at) => (
          <Check key={at} check={check} />
        ))}
      </ul>
    </Panel>
  );
