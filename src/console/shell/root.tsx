import { useMemo } from 'react';
import { Outlet } from 'react-router';
import { Provider } from 'urql';
import { createClient } from '../api/client.js';
import { useCredential } from '../api/credential.js';

export function Root() {
  const credential = useCredential();
  const client = useMemo(() => createClient(credential), [credential]);
  // The key drops all that was read with another credential.
  return (
    <Provider key={credential} value={client}>
      <Outlet />
    </Provider>
  );
}
