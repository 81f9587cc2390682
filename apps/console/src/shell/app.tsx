import { RequestError } from '@readback/sdk';
import { QueryCache, QueryClient, QueryClientProvider, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { Loaded } from '../ui/states';
import { Frame } from './frame';
import { openSession, SessionContext } from './session';
import { SignIn } from './sign-in';
import { storeKey, useStoredKey } from './stored-key';

function SignedIn({ secret }: { secret: string }) {
  const session = useQuery({ queryKey: ['session'], queryFn: () => openSession(secret), staleTime: 'static' });
  return (
    <Loaded query={session}>
      {(value) => (
        <SessionContext value={value}>
          <Frame />
        </SessionContext>
      )}
    </Loaded>
  );
}

/** One cache for each key, so that nothing of one workspace is shown in another. */
function Workspace({ secret, onRefused }: { secret: string; onRefused: (error: Error) => void }) {
  const [queries] = useState(() => {
    const onError = (error: Error) => {
      if (error instanceof RequestError && error.code === 'unauthorized') onRefused(error);
    };
    return new QueryClient({
      // The SDK retries, and a server on this machine answers while the browser is offline.
      defaultOptions: { queries: { retry: false, networkMode: 'always' }, mutations: { networkMode: 'always' } },
      queryCache: new QueryCache({ onError }),
    });
  });
  return (
    <QueryClientProvider client={queries}>
      <SignedIn secret={secret} />
    </QueryClientProvider>
  );
}

export function App() {
  const secret = useStoredKey();
  const [refusal, setRefusal] = useState<Error>();
  const signOut = (error: Error) => {
    setRefusal(error);
    storeKey();
  };
  const signIn = (key: string, lasting: boolean) => {
    setRefusal(undefined);
    storeKey(key, lasting);
  };
  if (!secret) return <SignIn refusal={refusal} onKey={signIn} />;
  return <Workspace key={secret} secret={secret} onRefused={signOut} />;
}
