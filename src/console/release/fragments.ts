import { graphql } from '../generated/index.js';

graphql(`
  fragment CasesOutcome on CasesReport {
    passed
    results {
      name
      passed
      reply
      failures {
        message
        nodeId
      }
      rehearsal {
        status
        output
        error {
          message
        }
        steps(first: 200) {
          nodes {
            nodeId
            status
            attempts
          }
          pageInfo {
            hasNextPage
          }
        }
      }
    }
    branches {
      nodeId
      exit
      label
      next
      cases
    }
  }
`);

export const RUN_CASES = graphql(`
  mutation ReleaseRunCases($input: CasesRunInput!) {
    payload: casesRun(input: $input) {
      report {
        ...CasesOutcome
      }
      diagnostics {
        ...Finding
      }
      userErrors {
        ...Refusal
      }
    }
  }
`);
