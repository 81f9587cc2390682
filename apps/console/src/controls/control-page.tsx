import { diffLines } from 'diff';
import { useAddress } from '../shell/address';
import { Link } from '../shell/link';
import { may, useSession } from '../shell/session';
import { Copy } from '../ui/code';
import { Heading, Panel } from '../ui/layout';
import { Tag } from '../ui/marks';
import { EventLink } from '../ui/references';
import { Empty, Loaded } from '../ui/states';
import { Time } from '../ui/time';
import { yamlOf } from './control-yaml';
import './control.css';
import { type ControlVersion, useControls } from './read';

function Definition({ shown, before }: { shown: ControlVersion; before?: ControlVersion }) {
  const text = yamlOf(shown.definition);
  const aside = (
    <>
      {before && `With its differences from version ${before.version}`}
      <Copy text={text} what="the definition" />
    </>
  );
  return (
    <Panel title={`Version ${shown.version}`} aside={aside} flush>
      <pre className="diff">
        {diffLines(before ? yamlOf(before.definition) : text, text).map(({ value, added, removed }, part) => {
          const Line = added ? 'ins' : removed ? 'del' : 'span';
          return value
            .replace(/\n$/, '')
            .split('\n')
            .map((line, at) => <Line key={`${part} ${at}`}>{line}</Line>);
        })}
      </pre>
    </Panel>
  );
}

export function ControlPage({ id }: { id: string }) {
  const [{ role }, { version }, query] = [useSession(), useAddress().params, useControls(id)];
  const actions = (
    <>
      <Link to="/claims" params={{ control: id }} className="button">
        Its claims
      </Link>
      {may(role, 'replay') && (
        <Link to="/replays" params={{ control: id }} className="button">
          Try a change in a replay
        </Link>
      )}
    </>
  );
  return (
    <>
      <Heading title={id} parent={['Controls', '/controls']} actions={actions}>
        <span className="text">{query.data?.at(-1)?.definition.description}</span>
      </Heading>
      <Loaded query={query}>
        {(versions) => {
          const at = version ? versions.findIndex((one) => String(one.version) === version) : versions.length - 1;
          const shown = versions[at];
          if (!shown) return <Empty icon="control" title="No such control or version is recorded at this moment" />;
          return (
            <div className="with-aside">
              <Definition shown={shown} before={versions[at - 1]} />
              <Panel title="Versions" flush>
                <ol className="lines versions">
                  {versions.toReversed().map((one, age) => (
                    <li key={one.version} aria-current={one === shown}>
                      <div className="row spread">
                        <Link params={{ version: String(one.version) }} className="title">
                          Version {one.version}
                        </Link>
                        {age === 0 && (
                          <Tag tone="good" icon="check">
                            In force
                          </Tag>
                        )}
                      </div>
                      <div className="row spread muted small">
                        <span className="text">
                          <Time at={one.recorded_at} /> by {one.publisher}
                        </span>
                        <EventLink id={one.entry} />
                      </div>
                    </li>
                  ))}
                </ol>
              </Panel>
            </div>
          );
        }}
      </Loaded>
    </>
  );
}
