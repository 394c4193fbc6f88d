import type { Client, CombinedError } from 'urql';
import { askAnew, mutate } from '../api/client.js';
import { describeError } from '../api/describe-error.js';
import { type Json, type JsonObject, isObject } from '../api/json.js';
import { graphql } from '../generated/index.js';
import type { Finding } from '../ir/finding.js';

const PATIENCE_MS = 60_000;
const PASSING = ['RATE_LIMITED', 'INTERNAL_SERVER_ERROR', 'UNAVAILABLE'];

export const DRAFT = graphql(`
  query EditorDraft($workflowId: ID!) {
    workflow(id: $workflowId) {
      draft {
        ir
        revision
        diagnostics {
          ...Finding
        }
      }
    }
  }
`);

const SAVE = graphql(`
  mutation EditorSave($input: WorkflowDraftSaveInput!) {
    payload: workflowDraftSave(input: $input) {
      workflow {
        draft {
          revision
          diagnostics {
            ...Finding
          }
        }
      }
      userErrors {
        ...Refusal
      }
    }
  }
`);

const CHECK = graphql(`
  query EditorCheck($workspaceId: ID!, $ir: JSON!) {
    workflowCheck(workspaceId: $workspaceId, ir: $ir) {
      ...Finding
    }
  }
`);

export type Stored = { kind: 'stored'; ir: JsonObject; revision: number; findings: Finding[] };
/** What is `lost` may have been done or not, and is worth another try. */
export type Failure = { kind: 'lost'; message: string } | { kind: 'refused'; message: string };

export interface DraftServer {
  read(): Promise<Stored | Failure>;
  save(ir: JsonObject, expectedRevision: number): Promise<Stored | Failure | { kind: 'stale' }>;
  check(ir: JsonObject): Promise<Finding[] | undefined>;
}

export function storedOf(draft: { ir: Json; revision: number; diagnostics: Finding[] }): Stored {
  const { ir, revision, diagnostics } = draft;
  return { kind: 'stored', ir: isObject(ir) ? ir : {}, revision, findings: diagnostics };
}

export function connectDraft(client: Client, workspaceId: string, workflowId: string): DraftServer {
  return {
    async read() {
      const { data, error } = await askAnew(client, DRAFT, { workflowId });
      if (error) return failureOf(error);
      return data?.workflow ? storedOf(data.workflow.draft) : { kind: 'refused', message: 'The workflow is gone.' };
    },
    async save(ir, expectedRevision) {
      const input = { workflowId, ir, expectedRevision };
      const { data, error } = await mutate(client, SAVE, { input }, PATIENCE_MS);
      if (error) return failureOf(error);
      const { workflow, userErrors: [refusal] = [] } = data?.payload ?? {};
      if (workflow) return storedOf({ ...workflow.draft, ir });
      return refusal?.code === 'DRAFT_STALE' ? { kind: 'stale' } : { kind: 'refused', message: refusal?.message ?? '' };
    },
    check: async (ir) => (await askAnew(client, CHECK, { workspaceId, ir })).data?.workflowCheck,
  };
}

function failureOf(error: CombinedError): Failure {
  const [first] = error.graphQLErrors;
  const isLost = !first || PASSING.includes(String(first.extensions.code));
  return { kind: isLost ? 'lost' : 'refused', message: describeError(error) };
}
