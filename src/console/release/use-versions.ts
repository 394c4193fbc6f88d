import { usePages } from '../api/use-pages.js';
import type { VersionHistoryQuery } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';

const HISTORY = graphql(`
  query VersionHistory($workflowId: ID!, $after: String) {
    workflow(id: $workflowId) {
      versions(first: 100, after: $after) {
        nodes {
          id
          version
          notes
          publishedAt
          publishedBy {
            name
          }
        }
        pageInfo {
          ...PageEnd
        }
      }
    }
  }
`);

export type Version = NonNullable<VersionHistoryQuery['workflow']>['versions']['nodes'][number];

/** Newest first. It needs `workflows.read`. */
export function useVersions(workflowId: string) {
  return usePages(HISTORY, { workflowId }, (data) => data.workflow?.versions);
}
