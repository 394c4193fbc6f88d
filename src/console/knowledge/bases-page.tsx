import { usePages } from '../api/use-pages.js';
import { CapabilityPage } from '../capabilities/capability-page.js';
import { graphql } from '../generated/index.js';
import { baseKind } from './base-kind.js';
import { usePolling } from './use-polling.js';

const BASES = graphql(`
  query KnowledgeBaseList($after: String) {
    knowledgeBases(first: 50, after: $after) {
      nodes {
        ...BaseFacts
      }
      pageInfo {
        ...PageEnd
      }
    }
  }
`);

export function BasesPage() {
  const pages = usePages(BASES, {}, (data) => data.knowledgeBases);
  usePolling(pages, pages.data?.some(({ pendingDocuments }) => pendingDocuments > 0) ?? false);
  return <CapabilityPage kind={baseKind} pages={pages} />;
}
