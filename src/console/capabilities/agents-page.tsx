import { Bot } from 'lucide-react';
import { usePages } from '../api/use-pages.js';
import type { AgentListQuery, AgentRegisterInput } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { CapabilityPage } from './capability-page.js';
import {
  type Field,
  type PathOf,
  addressField,
  descriptionField,
  headersField,
  nameField,
  schemaFields,
} from './fields.js';
import type { Kind } from './kind.js';
import { Schemas } from './schemas.js';
import { WorkflowControl } from './workflow-control.js';

const AGENTS = graphql(`
  query AgentList($after: String) {
    agents(first: 100, after: $after) {
      nodes {
        id
        name
        global
        description
        inputSchema
        outputSchema
        workflowId
      }
      pageInfo {
        ...PageEnd
      }
    }
  }
`);

type Fields = Field<PathOf<AgentRegisterInput>>[];

const BACKINGS = { workflow: 'A workflow', remote: 'A remote service' };
const ANY = { inputSchema: { type: 'object' }, outputSchema: { type: 'object' } };
const choice: Fields = [
  { path: 'variant', label: 'Answered by', options: Object.entries(BACKINGS), initial: 'workflow', required: true },
];

const kind: Kind<AgentListQuery['agents']['nodes'][number], AgentRegisterInput> = {
  title: 'Agents',
  noun: 'agent',
  verb: 'Register',
  description: 'Workflows and remote services that a workflow can hand a task to.',
  icon: Bot,
  idKey: 'agentId',
  columns: [{ title: 'Answered by', cell: ({ workflowId }) => (workflowId ? BACKINGS.workflow : BACKINGS.remote) }],
  fields(item, edits, isOperator) {
    const isRemote = item ? !item.workflowId : isOperator || edits.variant === 'remote';
    const url = addressField('http.url', 'URL', 'https://agent.example.com/tasks');
    // The API takes an agent's headers only together with its URL.
    const isUrlNeeded =
      edits['http.headers'] === null || (Array.isArray(edits['http.headers']) && edits['http.headers'].length > 0);
    const backing: Fields = isRemote
      ? [{ ...url, writeOnly: !isUrlNeeded }, headersField('http.headers')]
      : [
          {
            path: 'workflowId',
            label: 'Workflow',
            control: WorkflowControl,
            required: true,
            initial: item?.workflowId,
          },
        ];
    return [
      ...nameField(item),
      descriptionField(item),
      ...(item || isOperator ? [] : choice),
      ...backing,
      ...schemaFields(item ?? ANY, true),
    ];
  },
  details: (agent) => <Schemas {...agent} />,
  register: graphql(`
    mutation RegisterAgent($input: AgentRegisterInput!) {
      payload: agentRegister(input: $input) {
        userErrors {
          ...Refusal
        }
      }
    }
  `),
  update: graphql(`
    mutation UpdateAgent($input: AgentUpdateInput!) {
      payload: agentUpdate(input: $input) {
        userErrors {
          ...Refusal
        }
      }
    }
  `),
  remove: graphql(`
    mutation DeleteAgent($input: AgentDeleteInput!) {
      payload: agentDelete(input: $input) {
        userErrors {
          ...Refusal
        }
      }
    }
  `),
  trial: {
    effect: ({ workflowId }) =>
      workflowId
        ? 'This starts a real run of its workflow, and waits up to 25 seconds for it.'
        : 'This sends one request with no callback, so it shows only that the service takes it.',
    inputSchema: ({ inputSchema }) => inputSchema,
    mutation: graphql(`
      mutation TryAgent($input: AgentTryInput!) {
        payload: agentTry(input: $input) {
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

export function AgentsPage() {
  return <CapabilityPage kind={kind} pages={usePages(AGENTS, {}, (data) => data.agents)} />;
}
