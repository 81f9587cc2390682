import type { Claim, ControlDefinition } from '@readback/contracts';
import { useQuery } from '@tanstack/react-query';
import { useControls } from '../controls/read';
import { isPresent, PRESENT, useMoment } from '../shell/address';
import { Link } from '../shell/link';
import { useAction, useClaim } from '../shell/reads';
import { may, useSession } from '../shell/session';
import { JsonBlock } from '../ui/code';
import { Icon } from '../ui/icon';
import { Facts, Heading, Panel } from '../ui/layout';
import { AuthorityMark, GradeMark, Tag } from '../ui/marks';
import { CitationLine, EventLink, GraphButton, RunLink } from '../ui/references';
import { Fault, Loaded, Notice } from '../ui/states';
import { Time } from '../ui/time';
import { Checks } from './checks';
import './claim.css';
import { FindingList } from './finding-list';
import { Corrections, History } from './history';
import { Ladder } from './ladder';

/** The version of the control that grades a claim. A replay may grade by one that was never recorded. */
function useControl({ control }: Claim): ControlDefinition | undefined {
  const [{ role }, { view }] = [useSession(), useMoment()];
  const { data } = useControls(control?.id, control?.version !== undefined && may(role, 'read_all') && !view);
  return control && !view ? data?.find(({ version }) => version === control.version)?.definition : undefined;
}

function ThenAndNow({ then }: { then: Claim }) {
  const { client } = useSession();
  const query = useQuery({ queryKey: ['claim', then.id, PRESENT], queryFn: () => client.claims.get(then.id) });
  return (
    <section className="panel inside row then-and-now" aria-label="Then and now">
      <span className="row">
        <span className="muted">Then</span> <GradeMark {...then} />
      </span>
      <span className="row">
        <Icon name="arrow" /> <span className="muted">Now</span>
        {query.data ? <GradeMark {...query.data} /> : query.error && <span>{query.error.message}</span>}
      </span>
    </section>
  );
}

function About({ claim, validFor }: { claim: Claim; validFor?: string }) {
  const { control, run, agent, entity, scope_key, event_ts, params, metadata } = claim;
  const same = (name: string, value?: string) =>
    value && (
      <Link to="/claims" params={{ [name]: value }} className="text">
        {value}
      </Link>
    );
  return (
    <Panel title="About">
      <Facts
        of={{
          Control:
            control?.version === 0 ? (
              <span className="text">{control.id}, as this replay has it</span>
            ) : (
              control && (
                <Link to="/controls" params={{ id: control.id, version: control.version?.toString() }} className="text">
                  {control.id}
                  {control.version !== undefined && ` · v${control.version}`}
                </Link>
              )
            ),
          Entity: same('entity', entity),
          Run: run && <RunLink run={run} />,
          Agent: same('agent', agent),
          Scope: same('scope_key', scope_key),
          Source: claim.source_type,
          Publisher: (
            <span className="row">
              <span className="text">{claim.publisher}</span> <AuthorityMark authority={claim.authority} />
            </span>
          ),
          Said: event_ts && <Time at={event_ts} />,
          Recorded: <Time at={claim.recorded_at} />,
          Freshness: `${claim.stale ? 'Stale: no evidence' : 'Fresh: evidence'} within ${validFor ?? 'its validity'}`,
          Event: <EventLink id={claim.derived_from ?? claim.id} />,
          Params: params && <JsonBlock value={params} />,
          Metadata: metadata && <JsonBlock value={metadata} />,
        }}
      />
    </Panel>
  );
}

const lastRead = ({ checks }: Claim) => checks.map(({ read_at }) => read_at).join();

function ClaimView({ claim }: { claim: Claim }) {
  const [{ role }, present, control] = [useSession(), isPresent(useMoment()), useControl(claim)];
  const again = useAction(async (client) => lastRead(await client.claims.verify(claim.id)) !== lastRead(claim));
  const isReadable = present && may(role, 'publish') && claim.checks.some(({ entity }) => entity !== undefined);
  const actions = (
    <>
      <GraphButton id={claim.id} />
      {isReadable && (
        <button className="primary" onClick={() => again.mutate()} disabled={again.isPending}>
          <Icon name="replay" /> {again.isPending ? 'Reading back…' : 'Read back again'}
        </button>
      )}
    </>
  );
  return (
    <>
      <Heading title={claim.summary} parent={['Claims', '/claims']} actions={actions}>
        <GradeMark {...claim} />
        {!claim.settled && <Tag icon="clock">Not settled yet</Tag>}
        {claim.stale && <Tag icon="clock">Stale</Tag>}
        {claim.superseded_by.length > 0 && <Tag icon="replay">Superseded</Tag>}
      </Heading>
      {!present && <ThenAndNow then={claim} />}
      <Fault error={again.error} />
      {again.isSuccess && (
        <Notice tone="plain" role="status">
          {again.data
            ? 'Read back just now. The grade on this page rests on that read.'
            : 'Asked for a read-back. No new answer stands so far; this page updates if one does.'}
        </Notice>
      )}
      <div className="with-aside">
        <div className="stack">
          <Panel title="What was tested" aside="The grade is about this, never the wording">
            <code className="assertion">{claim.assertion}</code>
            <FindingList findings={claim.findings} />
          </Panel>
          <Checks checks={claim.checks} />
          <Ladder claim={claim} control={control} />
          {claim.cites && claim.cites.length > 0 && (
            <Panel title="Citations">
              {claim.cites.map((cite, at) => (
                <CitationLine key={at} cite={cite} />
              ))}
            </Panel>
          )}
        </div>
        <div className="stack">
          <About claim={claim} validFor={control?.valid_for} />
          <Corrections claim={claim} />
          <History id={claim.id} />
        </div>
      </div>
    </>
  );
}

export function ClaimPage({ id }: { id: string }) {
  const query = useClaim(id);
  return <Loaded query={query}>{(claim) => <ClaimView claim={claim} />}</Loaded>;
}
