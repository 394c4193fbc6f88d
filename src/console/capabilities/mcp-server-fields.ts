import type { McpServerListQuery, McpServerRegisterInput } from '../generated/graphql.js';
import { type Edits, type Field, type PathOf, addressField, headersField, nameField } from './fields.js';

export type McpServer = McpServerListQuery['mcpServers']['nodes'][number];
type Fields = Field<PathOf<McpServerRegisterInput>>[];

export const TRANSPORTS = { HTTP: 'Streamable HTTP', STDIO: 'A process that Weft starts' };

const transport: Fields = [
  { path: 'variant', label: 'Reached by', options: Object.entries(TRANSPORTS), initial: 'HTTP', required: true },
];
const http: Fields = [addressField('http.url', 'URL', 'https://mcp.example.com/mcp'), headersField('http.headers')];
const stdio: Fields = [
  { ...addressField('stdio.command', 'Command', 'npx'), description: 'It is run without a shell.' },
  { path: 'stdio.args', label: 'Arguments', description: 'One to a line.', control: 'lines', writeOnly: true },
  { path: 'stdio.env', label: 'Environment', description: 'Put its secrets here.', control: 'pairs', writeOnly: true },
];

export function mcpServerFields(item: McpServer | undefined, edits: Edits, isOperator: boolean): Fields {
  return [
    ...nameField(item).map((field) => ({ ...field, description: 'It cannot be changed later.' })),
    ...(isOperator && !item ? transport : []),
    ...((item?.transport ?? edits.variant) === 'STDIO' ? stdio : http),
    {
      path: 'prefix',
      label: 'Prefix',
      description: 'Put before the name of each of its tools.',
      placeholder: 'By default, its name and an underscore',
      initial: item?.prefix,
    },
    {
      path: 'only',
      label: 'Tools to take',
      description: "The server's names for them, one to a line.",
      placeholder: 'All of them',
      control: 'lines',
      initial: item?.only?.join('\n'),
    },
  ];
}
