import { Cable } from 'lucide-react';
import { usePages } from '../api/use-pages.js';
import type { ConnectionRegisterInput } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { formatCount } from '../ui/format.js';
import { CapabilityPage } from './capability-page.js';
import { type Connection, TYPES, connectionFields, trials } from './connection-fields.js';
import type { Kind } from './kind.js';

const CONNECTIONS = graphql(`
  query ConnectionList($after: String) {
    connections(first: 100, after: $after) {
      nodes {
        id
        name
        global
        description
        type
        allowWrites
        maxRows
      }
      pageInfo {
        ...PageEnd
      }
    }
  }
`);

const kind: Kind<Connection, ConnectionRegisterInput> = {
  title: 'Connections',
  noun: 'connection',
  verb: 'Register',
  description: 'The APIs, databases, mail servers and webhooks that workflows reach, with their credentials.',
  icon: Cable,
  idKey: 'connectionId',
  columns: [
    {
      title: 'Type',
      cell: ({ type, allowWrites, maxRows }) =>
        type === 'POSTGRES'
          ? `${TYPES[type]}, ${allowWrites ? 'may write' : 'read-only'}, up to ${formatCount(maxRows)} rows`
          : TYPES[type],
    },
  ],
  fields: connectionFields,
  register: graphql(`
    mutation RegisterConnection($input: ConnectionRegisterInput!) {
      payload: connectionRegister(input: $input) {
        userErrors {
          ...Refusal
        }
      }
    }
  `),
  update: graphql(`
    mutation UpdateConnection($input: ConnectionUpdateInput!) {
      payload: connectionUpdate(input: $input) {
        userErrors {
          ...Refusal
        }
      }
    }
  `),
  remove: graphql(`
    mutation DeleteConnection($input: ConnectionDeleteInput!) {
      payload: connectionDelete(input: $input) {
        userErrors {
          ...Refusal
        }
      }
    }
  `),
  trial: {
    effect: ({ type }) => trials[type].effect,
    fields: ({ type }) => [trials[type].field],
    mutation: graphql(`
      mutation TryConnection($input: ConnectionTryInput!) {
        payload: connectionTry(input: $input) {
          trial {
            ...TrialOutcome
          }
          userErrors {
            ...Refusal
          }
        }
      }
    `),
  },
};

export function ConnectionsPage() {
  return <CapabilityPage kind={kind} pages={usePages(CONNECTIONS, {}, (data) => data.connections)} />;
}
