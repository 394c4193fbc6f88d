import { setTimeout as delay } from 'node:timers/promises';
import { createWeft } from '../../src/app.js';
import { createLogger } from '../../src/base/log.js';
import { startPostgresServer } from '../../test/support/postgres-server.js';

const OPERATOR_KEY = 'the-operator-key-of-the-benchmark';

/** A Weft on a throwaway PostgreSQL server, with one tenant that is reached through GraphQL. */
export async function startDeployment() {
  const postgres = await startPostgresServer({ fsync: true });
  const weft = await createWeft({
    database: { url: postgres.url },
    secretKey: 'the secret key of the benchmark, long enough',
    operatorKey: OPERATOR_KEY,
    log: createLogger('error'),
  }).catch(async (error: unknown) => {
    await postgres.stop();
    throw error;
  });
  const url = await weft.listen({ host: '127.0.0.1', port: 0 });
  weft.work();

  async function ask<T>(key: string, field: string, declared = '', variables = {}): Promise<T> {
    const headers = { 'content-type': 'application/json', authorization: `Bearer ${key}` };
    const body = JSON.stringify({ query: `${declared} { answer: ${field} }`, variables });
    const response = await fetch(`${url}/graphql`, { method: 'POST', headers, body });
    const { data, errors } = (await response.json()) as { data: { answer: T }; errors?: unknown };
    if (errors) throw new Error(JSON.stringify(errors));
    return data.answer;
  }

  const newTenant = 'tenantCreate(input: { slug: "bench", name: "Bench" }) { adminKey }';
  const { adminKey } = await ask<{ adminKey: string }>(OPERATOR_KEY, newTenant, 'mutation');

  /** Resolves once every document is indexed. */
  async function createBase(name: string, documents: { name: string; text: string; metadata?: object }[]) {
    const create = `knowledgeBaseCreate(input: { name: "${name}" }) { knowledgeBase { id } }`;
    const { id } = (await ask<{ knowledgeBase: { id: string } }>(adminKey, create, 'mutation')).knowledgeBase;
    const pending = () =>
      ask<{ pendingDocuments: number }>(adminKey, `knowledgeBase(id: "${id}") { pendingDocuments }`);

    async function index(given: typeof documents) {
      const add = `documentsAdd(input: { knowledgeBaseId: "${id}", documents: $given }) { documents { id } }`;
      const added = await ask<{ documents: unknown }>(adminKey, add, 'mutation ($given: [DocumentInput!]!)', { given });
      if (!added.documents) throw new Error('The documents were refused.');
      while ((await pending()).pendingDocuments > 0) await delay(given.length > 1 ? 500 : 20);
    }

    /** The names of the documents found, best first. */
    async function search(query: string, topK: number, filter?: object) {
      const field = `knowledgeSearch(knowledgeBaseId: "${id}", query: $query, topK: ${topK}, filter: $filter) { documentName text }`;
      const declared = 'query ($query: String!, $filter: JSON)';
      const hits = await ask<{ documentName: string }[]>(adminKey, field, declared, { query, filter });
      return [...new Set(hits.map(({ documentName }) => documentName))];
    }

    await index(documents);
    return { index, search };
  }

  return {
    createBase,
    databaseUrl: postgres.url,
    async stop() {
      await weft.close();
      await postgres.stop();
    },
  };
}
