import { Link } from '../shell/link';
import { serverUrl } from '../shell/session';
import { Code, Copy } from '../ui/code';
import { Panel } from '../ui/layout';

export function FirstClaim() {
  const command = `curl ${serverUrl()}/v1/evidence \\
  -H "Authorization: Bearer $READBACK_KEY" \\
  -H "Content-Type: application/json" \\
  -d '{"summary": "Checkout was deployed", "source_type": "deploy"}'`;
  return (
    <Panel title="Publish the first claim" aside={<Copy text={command} what="the command" />}>
      <p>
        This workspace has no claims yet. Put a key in <code>READBACK_KEY</code> and run this. The page updates by
        itself.
      </p>
      <Code text={command} />
      <p className="muted">
        A claim stays unchecked until it names a <Link to="/controls">control</Link>, which says what would prove it. To
        grade conversations that you already have, run <code>readback import FILE</code>.
      </p>
    </Panel>
  );
}
