import 'graphiql/setup-workers/vite';
import 'graphiql/style.css';
import { createTransport } from '@graphiql/toolkit';
import { GraphiQL, HISTORY_PLUGIN, QUERY_BUILDER_PLUGIN } from 'graphiql';
import { createClient } from 'graphql-ws';
import { createRoot } from 'react-dom/client';
import { readCredential } from '../../api/credential.js';

const credential = readCredential();
const authorization = `Bearer ${credential}`;

// The credential is added below GraphiQL, which so can neither show it nor store it.
const transport = createTransport({
  url: '/graphql',
  supportedMethods: ['POST'],
  enableIncrementalDelivery: false,
  fetch: (url, init) =>
    fetch(url, { ...init, headers: { ...Object.fromEntries(new Headers(init?.headers)), authorization } }),
  subscriptionClient: createClient({
    url: `${location.origin.replace(/^http/, 'ws')}/graphql`,
    connectionParams: { authorization },
    retryAttempts: 0,
  }),
});

// Variables may hold secrets too. What was typed goes with the tab, or when its viewer signs out.
addEventListener('storage', () => {
  if (readCredential() === credential) return;
  sessionStorage.clear();
  location.replace('/api');
});

if (credential === null) location.replace('/api');
else {
  createRoot(document.getElementById('explorer')!).render(
    <GraphiQL
      transport={transport}
      storage={sessionStorage}
      plugins={[HISTORY_PLUGIN, QUERY_BUILDER_PLUGIN]}
      showPersistHeadersSettings={false}
      defaultQuery={'{\n  viewer {\n    permissions\n  }\n}\n'}
    />,
  );
}
