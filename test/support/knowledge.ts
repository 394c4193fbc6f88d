import { vi } from 'vitest';

const DOCUMENT = 'id name metadata status indexedChunks totalChunks error { code message }';
const SEARCH = `query ($id: ID!, $query: String!, $topK: Int, $filter: JSON) {
  knowledgeSearch(knowledgeBaseId: $id, query: $query, topK: $topK, filter: $filter) {
    documentId documentName position text metadata score
  }
}`;

/** Creates a knowledge base through this key, by default named `docs`. */
export async function createBase(client, input = {}) {
  const created = await client.mutate('knowledgeBaseCreate', { name: 'docs', ...input }, 'knowledgeBase { id }');
  return baseHandle(client, created.knowledgeBase.id);
}

export function baseHandle(client, id: string) {
  const base = {
    id,
    read: async (selection: string) =>
      (await client.query(`query ($id: ID!) { knowledgeBase(id: $id) { ${selection} } }`, { id })).knowledgeBase,
    documents: async () => (await base.read(`documents { nodes { ${DOCUMENT} } }`)).documents.nodes,
    /** Takes a list of inputs, or texts by name. */
    add(given) {
      const documents = Array.isArray(given) ? given : Object.entries(given).map(([name, text]) => ({ name, text }));
      return client.mutate('documentsAdd', { knowledgeBaseId: id, documents }, `documents { ${DOCUMENT} }`);
    },
    untilIndexed: () =>
      vi.waitUntil(async () => (await base.read('pendingDocuments')).pendingDocuments === 0, { timeout: 110_000 }),
    async index(given) {
      await base.add(given);
      await base.untilIndexed();
    },
    remove: (...names: string[]) => client.mutate('documentsDelete', { knowledgeBaseId: id, names }, 'deletedIds'),
    update: (changes) => client.mutate('knowledgeBaseUpdate', { knowledgeBaseId: id, ...changes }),
    search: async (query: string, rest = {}) => (await client.query(SEARCH, { id, query, ...rest })).knowledgeSearch,
    /** The names of the documents that a search finds, best first. */
    find: async (query: string, rest = {}) => (await base.search(query, rest)).map((hit) => hit.documentName),
  };
  return base;
}
