import type { Claim } from '@readback/contracts';
import { Link } from '../shell/link';
import { useClaim, usePages } from '../shell/reads';
import { Panel } from '../ui/layout';
import { GradeMark, StatusMark } from '../ui/marks';
import { Loaded } from '../ui/states';
import { More } from '../ui/table';
import { Time } from '../ui/time';
import { FINDINGS } from './findings';

export function History({ id }: { id: string }) {
  const pages = usePages(['history', id], (client, query) => client.claims.history(id, query));
  return (
    <Panel title="History" aside="Oldest first" flush>
      <Loaded query={pages}>
        {(grades) => (
          <ol className="lines">
            {grades.map(({ graded_seq, graded_at, status, level, findings }) => (
              <li key={graded_seq} className="stack tight">
                <GradeMark status={status} level={level} />
                {findings.length > 0 && (
                  <span className="small">{findings.map(({ code }) => FINDINGS[code]).join(', ')}</span>
                )}
                <span className="row spread muted small">
                  <Time at={graded_at} />
                  <Link params={{ as_of: undefined, as_of_seq: String(graded_seq) }}>See as of #{graded_seq}</Link>
                </span>
              </li>
            ))}
          </ol>
        )}
      </Loaded>
      <More pages={pages} />
    </Panel>
  );
}

function Related({ relation, id }: { relation: string; id: string }) {
  const query = useClaim(id);
  return (
    <li className="stack tight">
      <Loaded query={query}>
        {({ status, summary }) => (
          <>
            <span className="row spread muted small">
              {relation} <StatusMark status={status} />
            </span>
            <Link to={`/claims/${id}`} className="title clamp">
              {summary}
            </Link>
          </>
        )}
      </Loaded>
    </li>
  );
}

export const Corrections = ({ claim: { supersedes, superseded_by } }: { claim: Claim }) =>
  (supersedes || superseded_by.length > 0) && (
    <Panel title="Corrections" flush>
      <ul className="lines">
        {supersedes && <Related relation="Supersedes" id={supersedes} />}
        {superseded_by.map((id) => (
          <Related key={id} relation="Superseded by" id={id} />
        ))}
      </ul>
    </Panel>
  );
