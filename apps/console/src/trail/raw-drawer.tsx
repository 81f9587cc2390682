import type { Completeness, Entry } from '@readback/contracts';
import { useEffect, useRef } from 'react';
import { amend, useAddress } from '../shell/address';
import { Link } from '../shell/link';
import { useEntry } from '../shell/reads';
import { Copy, JsonBlock } from '../ui/code';
import { Icon } from '../ui/icon';
import { Facts } from '../ui/layout';
import { AuthorityMark } from '../ui/marks';
import { ArtifactLink, CitationLine, ClaimLink, GraphButton, RunLink } from '../ui/references';
import { Boundary, Loaded } from '../ui/states';
import { Time } from '../ui/time';
import { ArtifactView } from './artifact';
import { Verification } from './verification';

const PAGES: Record<string, string | undefined> = { claim: 'claims', question: 'questions', packet: 'packets' };

function EntryView({ entry }: { entry: Entry & Completeness }) {
  const { verify } = useAddress().params;
  const { id, seq, event, recorded_at, publisher, role, authority } = entry;
  const page = PAGES[event.type];
  return (
    <>
      <Facts
        of={{
          Id: <code>{id}</code>,
          Entry: (
            <span>
              #{seq}, recorded <Time at={recorded_at} form="full" />
            </span>
          ),
          Publisher: (
            <span className="row">
              <span className="text">
                {publisher} ({role})
              </span>{' '}
              <AuthorityMark authority={authority} />
            </span>
          ),
          Run: event.run && <RunLink run={event.run} />,
          Claim: 'claim' in event && <ClaimLink id={event.claim} />,
          Bytes: event.type === 'artifact' && <ArtifactLink sha256={event.sha256} />,
          Cites: event.cites?.map((cite, at) => <CitationLine key={at} cite={cite} />),
        }}
      />
      <div className="row">
        <button className="primary" onClick={() => amend({ verify: 'now' })} aria-pressed={Boolean(verify)}>
          <Icon name="control" /> Verify
        </button>
        <GraphButton id={id} />
        {page && (
          <Link to={`/${page}/${id}`} className="button">
            Open the {event.type}
          </Link>
        )}
        <Copy text={JSON.stringify(event, null, 2)} what="the event" />
      </div>
      {verify && <Verification entry={entry} />}
      <JsonBlock value={event} />
    </>
  );
}

const EventView = ({ id }: { id: string }) => (
  <Loaded query={useEntry(id)}>{(entry) => <EntryView entry={entry} />}</Loaded>
);

/** The raw event or artifact that the address names, over whichever page summarised it. */
export function RawDrawer() {
  const { event, artifact } = useAddress().params;
  const dialog = useRef<HTMLDialogElement>(null);
  const isOpen = Boolean(event ?? artifact);
  useEffect(() => (isOpen ? dialog.current?.showModal() : dialog.current?.close()), [isOpen]);
  const close = () => amend({ event: undefined, artifact: undefined, verify: undefined });
  const title = artifact ? 'Artifact' : 'Raw event';
  return (
    <dialog
      ref={dialog}
      className="drawer"
      aria-label={title}
      onCancel={close}
      onClick={({ target }) => target === dialog.current && close()}
    >
      {isOpen && (
        <div className="stack">
          <div className="row spread">
            <h2>{title}</h2>
            <button className="quiet" aria-label="Close" onClick={close}>
              <Icon name="close" />
            </button>
          </div>
          <Boundary key={artifact ?? event}>
            {artifact ? <ArtifactView sha256={artifact} /> : <EventView id={event!} />}
          </Boundary>
        </div>
      )}
    </dialog>
  );
}
