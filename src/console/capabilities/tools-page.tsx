import { Wrench } from 'lucide-react';
import { usePages } from '../api/use-pages.js';
import type { ToolRegisterInput } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { CapabilityPage } from './capability-page.js';
import { ImportTools } from './import-tools.js';
import type { Kind } from './kind.js';
import { Schemas } from './schemas.js';
import { type Tool, toolFields } from './tool-fields.js';

const TOOLS = graphql(`
  query ToolList($after: String) {
    tools(first: 100, after: $after) {
      nodes {
        id
        name
        global
        description
        inputSchema
        outputSchema
        idempotent
        source
      }
      pageInfo {
        ...PageEnd
      }
    }
  }
`);

const ORIGINS = { HTTP: undefined, MCP: 'MCP', BUILT_IN: 'Built in', PLUGIN: 'Plugin' };

const kind: Kind<Tool, ToolRegisterInput> = {
  title: 'Tools',
  noun: 'tool',
  verb: 'Register',
  description: 'Operations that a workflow calls, or offers to a model.',
  icon: Wrench,
  idKey: 'toolId',
  columns: [{ title: 'Safe to repeat', cell: ({ idempotent }) => (idempotent ? 'Yes' : 'No') }],
  fields: toolFields,
  origin: ({ source }) => ORIGINS[source],
  details: (tool) => <Schemas {...tool} />,
  register: graphql(`
    mutation RegisterTool($input: ToolRegisterInput!) {
      payload: toolRegister(input: $input) {
        userErrors {
          ...Refusal
        }
      }
    }
  `),
  update: graphql(`
    mutation UpdateTool($input: ToolUpdateInput!) {
      payload: toolUpdate(input: $input) {
        userErrors {
          ...Refusal
        }
      }
    }
  `),
  remove: graphql(`
    mutation DeleteTool($input: ToolDeleteInput!) {
      payload: toolDelete(input: $input) {
        userErrors {
          ...Refusal
        }
      }
    }
  `),
  trial: {
    effect: () => 'This makes one real call, with whatever effect that has.',
    inputSchema: ({ inputSchema }) => inputSchema,
    mutation: graphql(`
      mutation TryTool($input: ToolTryInput!) {
        payload: toolTry(input: $input) {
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

export function ToolsPage() {
  const pages = usePages(TOOLS, {}, (data) => data.tools);
  return <CapabilityPage kind={kind} pages={pages} actions={(onSaved) => <ImportTools onImported={onSaved} />} />;
}
