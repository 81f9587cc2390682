import { type Key, type Role, ROLES } from '@readback/contracts';
import { useState } from 'react';
import { isPresent, type Params, useMoment } from '../shell/address';
import { useAction, usePages } from '../shell/reads';
import { useSession } from '../shell/session';
import { Copy } from '../ui/code';
import { Field, Form } from '../ui/form';
import { Heading, Panel } from '../ui/layout';
import { Tag } from '../ui/marks';
import { Empty, Fault, Notice } from '../ui/states';
import { type Column, PagedTable } from '../ui/table';
import { Time } from '../ui/time';
import { label } from '../ui/words';

const HOLDERS: Record<Role, string> = {
  agent: 'For a model. What it publishes is only reported, and raises no grade.',
  observer: 'For trusted code around the model. What it publishes counts as observed, so never give it to the model.',
  reviewer: 'For a person who approves calls and answers questions.',
  reader: 'For an auditor, who reads everything and may start a replay.',
  admin: 'For an operator, who also manages controls and keys.',
};

function Standing({ held: { id, revoked_at } }: { held: Key }) {
  const [session, present] = [useSession(), isPresent(useMoment())];
  const [asked, setAsked] = useState(false);
  const revoke = useAction((client) => client.keys.revoke(id));
  if (revoked_at)
    return (
      <span className="muted small">
        Revoked <Time at={revoked_at} />
      </span>
    );
  if (!present) return <span className="muted small">Valid then</span>;
  return (
    <div className="stack tight text prose">
      <span className="grade">
        <button
          className="danger"
          disabled={revoke.isPending}
          onClick={() => (asked ? revoke.mutate() : setAsked(true))}
        >
          {!asked ? 'Revoke' : id === session.id ? 'Revoke for good, and sign out' : 'Revoke for good'}
        </button>
        {asked && <button onClick={() => setAsked(false)}>Keep</button>}
      </span>
      <Fault error={revoke.error} />
    </div>
  );
}

function CreateKey() {
  const [role, setRole] = useState<Role>('agent');
  const create = useAction((client, { name = '' }: Params) => client.keys.create({ name, role }));
  return (
    <Panel title="Create a key">
      <Form className="stack" onValues={create.mutate}>
        <Field label="Publisher name">
          <input name="name" required autoComplete="off" />
        </Field>
        <Field label="Role">
          <select value={role} onChange={({ target }) => setRole(target.value as Role)}>
            {ROLES.map((one) => (
              <option key={one} value={one}>
                {label(one)}
              </option>
            ))}
          </select>
        </Field>
        <p className="muted small">{HOLDERS[role]}</p>
        <button className="primary" disabled={create.isPending}>
          Create the key
        </button>
      </Form>
      <Fault error={create.error} />
      {create.data && (
        <Notice tone="good" role="status">
          <div className="row spread">
            <strong>Copy it now: it is shown once</strong>
            <Copy text={create.data.key} what="the key" />
          </div>
          <code>{create.data.key}</code>
        </Notice>
      )}
    </Panel>
  );
}

export function KeysPage() {
  const [session, present] = [useSession(), isPresent(useMoment())];
  const pages = usePages(['keys'], (client, query) => client.keys.list(query));
  const columns: Column<Key>[] = [
    {
      title: 'Publisher',
      kind: 'main',
      cell: ({ id, name, revoked_at }) => (
        <>
          <span className={revoked_at ? 'clip muted' : 'clip strong'}>{name}</span>
          <span className="clip muted small">
            <code>{id}</code>
            {id === session.id && ' · signed in here'}
          </span>
        </>
      ),
    },
    { title: 'Role', cell: ({ role }) => <Tag>{label(role)}</Tag> },
    {
      title: 'Created',
      kind: 'minor',
      cell: ({ created_at }) => (
        <span className="muted small">
          <Time at={created_at} />
        </span>
      ),
    },
    { title: 'Standing', cell: (held) => <Standing held={held} /> },
  ];
  return (
    <>
      <Heading title="Keys">A key’s role decides what it may publish, and how much that counts.</Heading>
      <div className={present ? 'with-aside' : undefined}>
        <div className="panel">
          <PagedTable
            label="Keys"
            pages={pages}
            columns={columns}
            keyOf={({ id }) => id}
            empty={<Empty icon="key" title="There were no keys at this moment" />}
          />
        </div>
        {present && <CreateKey />}
      </div>
    </>
  );
}
