import { graphql } from '../generated/index.js';

export const PREVIEW_IMPORT = graphql(`
  query PreviewImport($input: WorkflowImportInput!) {
    report: workflowImportPreview(input: $input) {
      ...ImportOutcome
    }
  }

  fragment ImportOutcome on ImportReport {
    format
    changes {
      kind
      name
      action
      versions
      cases
    }
    missing {
      kind
      name
      version
    }
    obstacles {
      ...Finding
    }
    diagnostics {
      ...Finding
    }
  }
`);

export const IMPORT = graphql(`
  mutation ImportWorkflow($input: WorkflowImportInput!) {
    payload: workflowImport(input: $input) {
      workflow {
        id
      }
      report {
        ...ImportOutcome
      }
      userErrors {
        ...Refusal
      }
    }
  }
`);
