import type { ConnectionListQuery, ConnectionRegisterInput, ConnectionType } from '../generated/graphql.js';
import {
  type Edits,
  type Field,
  type PathOf,
  addressField,
  descriptionField,
  headersField,
  nameField,
} from './fields.js';

export type Connection = ConnectionListQuery['connections']['nodes'][number];
type Fields = Field<PathOf<ConnectionRegisterInput>>[];

export const TYPES = { HTTP: 'HTTP API', POSTGRES: 'PostgreSQL', SMTP: 'Mail server', WEBHOOK: 'Webhook' };

const choice: Fields = [
  { path: 'variant', label: 'Type', options: Object.entries(TYPES), initial: 'HTTP', required: true },
];
const certificates = {
  label: 'Certificates to trust',
  description: 'In PEM form.',
  control: 'long',
  writeOnly: true,
  advanced: true,
} as const;

const byType: Record<ConnectionType, (item?: Connection) => Fields> = {
  HTTP: () => [addressField('http.baseUrl', 'Base URL', 'https://api.example.com/v1'), headersField('http.headers')],
  POSTGRES: (item) => [
    {
      ...addressField('postgres.url', 'URL', 'postgres://user:password@host:5432/database?sslmode=verify-full'),
      control: 'secret',
    },
    {
      path: 'postgres.allowWrites',
      label: 'Statements may change the database',
      control: 'check',
      initial: item?.allowWrites,
    },
    {
      path: 'postgres.maxRows',
      label: 'Most rows',
      description: 'A statement that gives more fails.',
      placeholder: '1000',
      control: 'number',
      initial: item?.maxRows,
    },
    { ...certificates, path: 'postgres.ca' },
  ],
  SMTP: () => [
    addressField('smtp.host', 'Host', 'smtp.example.com'),
    {
      path: 'smtp.port',
      label: 'Port',
      placeholder: 'By default, the usual one for its encryption',
      control: 'number',
      writeOnly: true,
    },
    {
      path: 'smtp.security',
      label: 'Encryption',
      placeholder: 'TLS on port 465, and otherwise STARTTLS',
      options: [
        ['STARTTLS', 'STARTTLS'],
        ['TLS', 'TLS'],
        ['NONE', 'None'],
      ],
      writeOnly: true,
    },
    addressField('smtp.from', 'Sender', 'Help desk <desk@example.com>'),
    { path: 'smtp.user', label: 'User', writeOnly: true },
    { path: 'smtp.password', label: 'Password', control: 'secret', writeOnly: true },
    { ...certificates, path: 'smtp.ca' },
  ],
  WEBHOOK: () => [
    addressField('webhook.url', 'URL', 'https://example.com/hooks/weft'),
    {
      path: 'webhook.secret',
      label: 'Signing secret',
      description: 'whsec_ and base64, or other text of 16 characters or more.',
      control: 'secret',
      required: true,
      writeOnly: true,
    },
    headersField('webhook.headers'),
  ],
};

export function connectionFields(item: Connection | undefined, edits: Edits): Fields {
  const type = item?.type ?? (edits.variant as ConnectionType | undefined) ?? 'HTTP';
  return [...nameField(item), descriptionField(item), ...(item ? [] : choice), ...byType[type](item)];
}

export const trials: Record<ConnectionType, { effect: string; field: Field }> = {
  HTTP: {
    effect: 'This sends one GET.',
    field: { path: 'path', label: 'Path', placeholder: 'By default, the base URL' },
  },
  POSTGRES: {
    effect: 'This runs one statement. If the connection allows writes, they are kept.',
    field: { path: 'query', label: 'Statement', control: 'long', placeholder: 'SELECT current_database()' },
  },
  SMTP: { effect: 'This sends one real email.', field: { path: 'to', label: 'Recipient', required: true } },
  WEBHOOK: { effect: 'This posts one signed message.', field: { path: 'to', label: 'Recipient' } },
};
