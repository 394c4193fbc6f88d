import { setTimeout as delay } from 'node:timers/promises';
import { createApp } from '../../src/app.js';
import { createLogger } from '../../src/base/log.js';
import type { Embedder } from '../../test/support/embeddings.js';
import { startModelServer } from '../../test/support/model-server.js';
import { startPostgresServer } from '../../test/support/postgres-server.js';

const OPERATOR_KEY = 'the-operator-key-of-the-benchmark';

type Document = { name: string; text: string; metadata?: object };
type Counts = { pendingDocuments: number; failedDocuments: number };

/** A Weft on a throwaway PostgreSQL server, with one tenant that is reached through GraphQL. */
export async function startDeployment() {
  const postgres = await startPostgresServer({ fsync: true });
  const weft = await createApp({
    database: { url: postgres.url },
    secretKey: 'the secret key of the benchmark, long enough',
    operatorKey: OPERATOR_KEY,
    egressAllow: ['127.0.0.1'],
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

  const model = await startModelServer();
  const register = 'modelRegister(input: $model) { model { id } }';
  await ask(adminKey, register, 'mutation ($model: ModelRegisterInput!)', { model: model.model('embedder') });

  /** Resolves once every document is indexed. With an embedder, searches are hybrid. */
  async function createBase(name: string, documents: Document[], embedder?: Embedder) {
    if (embedder) model.embedWith(embedder);
    const embeddingModel = embedder ? '"embedder"' : 'null';
    const create = `knowledgeBaseCreate(input: { name: "${name}", embeddingModel: ${embeddingModel} }) { knowledgeBase { id } }`;
    const { id } = (await ask<{ knowledgeBase: { id: string } }>(adminKey, create, 'mutation')).knowledgeBase;
    const counts = () => ask<Counts>(adminKey, `knowledgeBase(id: "${id}") { pendingDocuments failedDocuments }`);

    async function index(given: Document[]) {
      const add = `documentsAdd(input: { knowledgeBaseId: "${id}", documents: $given }) { documents { id } }`;
      const added = await ask<{ documents: unknown }>(adminKey, add, 'mutation ($given: [DocumentInput!]!)', { given });
      if (!added.documents) throw new Error('The documents were refused.');
      while ((await counts()).pendingDocuments > 0) await delay(given.length > 1 ? 500 : 20);
      if ((await counts()).failedDocuments > 0) throw new Error('A document could not be indexed.');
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
      await model.close();
      await postgres.stop();
    },
  };
}
