import { useState } from 'react';
import { Icon } from './icon';
import { counted } from './words';

/** Text beyond this is drawn only when asked for. */
const FIRST_CHARACTERS = 6_000;
const JSON_TOKEN = /("(?:[^"\\]|\\.)*"(?::(?= ))?)/;

function useFirstPart(text: string, length = FIRST_CHARACTERS) {
  const [whole, setWhole] = useState(false);
  const isCut = !whole && text.length > length;
  const rest = isCut && (
    <button className="link" onClick={() => setWhole(true)}>
      Show {counted(text.length - length, 'more character')}
    </button>
  );
  return [isCut ? `${text.slice(0, length)}… ` : text, rest] as const;
}

/** Untrusted prose, with its line breaks. */
export function Prose({ text, length }: { text: string; length?: number }) {
  const [shown, rest] = useFirstPart(text, length);
  return (
    <p className="text prose">
      {shown}
      {rest}
    </p>
  );
}

export function Code({ text, isJson, length }: { text: string; isJson?: boolean; length?: number }) {
  const [shown, rest] = useFirstPart(text, length);
  const tokens = isJson && shown.length < 10 * FIRST_CHARACTERS ? shown.split(JSON_TOKEN) : [shown];
  return (
    <pre className="code">
      {tokens.map((token, at) =>
        at % 2 === 0 ? (
          token
        ) : (
          <span key={at} className={token.endsWith(':') ? 'name' : 'string'}>
            {token}
          </span>
        ),
      )}
      {rest}
    </pre>
  );
}

export const JsonBlock = ({ value }: { value: unknown }) => <Code isJson text={JSON.stringify(value, null, 2)} />;

export function Copy({ text, what }: { text: string; what: string }) {
  const [copied, setCopied] = useState(false);
  // A page that is served over plain HTTP from another machine has no clipboard.
  if (!isSecureContext) return null;
  return (
    <button
      type="button"
      className="quiet"
      aria-label={copied ? 'Copied' : `Copy ${what}`}
      title={`Copy ${what}`}
      onClick={() => void navigator.clipboard.writeText(text).then(() => setCopied(true))}
      onBlur={() => setCopied(false)}
    >
      <Icon name={copied ? 'check' : 'copy'} />
    </button>
  );
}
