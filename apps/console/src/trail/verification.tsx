import type { Entry } from '@readback/contracts';
import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { useSession } from '../shell/session';
import { Field, Form } from '../ui/form';
import { Icon } from '../ui/icon';
import { save } from '../ui/save';
import { Loaded, Notice } from '../ui/states';
import { counted, shortId } from '../ui/words';
import { checkReceipt } from './check-receipt';

interface Checked {
  size?: number;
  fault?: string;
}

/** Checks an entry's receipt in this browser, against a key that the user gives or else the server's own. */
export function Verification({ entry }: { entry: Entry }) {
  const { client, workspace } = useSession();
  const item = `readback.verifier.${workspace}`;
  const [trusted, setTrusted] = useState(localStorage.getItem(item) ?? '');
  const trust = (key = '') => {
    localStorage.setItem(item, key.trim());
    setTrusted(key.trim());
  };
  const query = useQuery({
    queryKey: ['receipt', entry.id],
    queryFn: () => Promise.all([client.log.receipt(entry.id), client.log.key()]),
    staleTime: 'static',
    gcTime: 0,
  });
  return (
    <Loaded query={query}>
      {([receipt, served]) => {
        let checked: Checked;
        try {
          checked = checkReceipt(entry, receipt, trusted || served);
        } catch (error) {
          checked = { fault: (error as Error).message };
        }
        return (
          <section className="stack" aria-label="Receipt">
            {checked.size === undefined ? (
              <Notice tone="bad" role="alert">
                <strong>Not verified:</strong> <span className="text">{checked.fault}</span>
              </Notice>
            ) : (
              <Notice tone="good" role="status">
                <strong>Verified in this browser</strong>
                <p>
                  This event is entry #{entry.seq} of a log of {counted(checked.size, 'entry', 'entries')}, whose
                  checkpoint is signed by{' '}
                  {trusted
                    ? 'the key that you gave.'
                    : 'the key that this server names. To trust the server for nothing, give a key that you got elsewhere.'}
                </p>
              </Notice>
            )}
            <Form className="when" onValues={({ key }) => trust(key)}>
              <Field label="Your copy of the verifier key">
                <input name="key" defaultValue={trusted} placeholder={served} autoComplete="off" spellCheck={false} />
              </Field>
              <button>Use this key</button>
            </Form>
            <p>
              <button onClick={() => save(JSON.stringify(receipt), `receipt-${shortId(entry.id)}.json`)}>
                <Icon name="download" /> Save the receipt
              </button>
            </p>
          </section>
        );
      }}
    </Loaded>
  );
}
