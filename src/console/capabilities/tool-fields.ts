import type { ToolListQuery, ToolRegisterInput } from '../generated/graphql.js';
import {
  type Edits,
  type Field,
  type PathOf,
  addressField,
  descriptionField,
  headersField,
  nameField,
  schemaFields,
} from './fields.js';

export type Tool = ToolListQuery['tools']['nodes'][number];

const METHODS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE'];
const placement = { advanced: true, writeOnly: true };

export function toolFields(item: Tool | undefined, edits: Edits): Field<PathOf<ToolRegisterInput>>[] {
  return [
    ...nameField(item),
    { ...descriptionField(item), description: 'A model reads this to decide when to call it.' },
    {
      path: 'http.method',
      label: 'Method',
      options: METHODS.map((method) => [method, method]),
      initial: item ? undefined : 'GET',
      required: true,
      writeOnly: true,
    },
    {
      ...addressField('http.url', 'URL', 'https://api.example.com/orders/{id}'),
      description: 'Inputs fill each {name}. The others are the query of a GET, or else the body.',
    },
    headersField('http.headers'),
    {
      path: 'idempotent',
      label: 'A call is safe to repeat',
      control: 'check',
      initial: item?.idempotent ?? (edits['http.method'] ?? 'GET') === 'GET',
    },
    ...schemaFields(item, false),
    {
      ...placement,
      path: 'http.hasBody',
      label: 'Body',
      placeholder: 'Sent, except with a GET',
      options: [
        [true, 'Sent'],
        [false, 'Not sent'],
      ],
    },
    { ...placement, path: 'http.bodyInput', label: 'Input that is the whole body' },
    { ...placement, path: 'http.contentType', label: 'Content type', placeholder: 'application/json' },
    {
      ...placement,
      path: 'http.parameters',
      label: 'Placed inputs',
      control: 'json',
      description: 'A list of { input, in, name, style }, where "in" is PATH, QUERY or HEADER.',
    },
  ];
}
