import { capabilityRows } from './capabilities.js';
import { type Row, configurators, developers, mutation, unique } from './rows.js';

const documents = [{ name: 'policy', text: 'Refunds take a week.' }];

async function target(weft) {
  const { knowledgeBase } = await weft.mutate('knowledgeBaseCreate', { name: unique() }, 'knowledgeBase { id }');
  await weft.mutate('documentsAdd', { knowledgeBaseId: knowledgeBase.id, documents });
  return knowledgeBase.id;
}

export const knowledge: Record<string, Row> = {
  ...capabilityRows('knowledgeBase', {
    create: 'knowledgeBaseCreate',
    registration: {},
    changes: { description: 'Other' },
    trial: { query: 'refund' },
  }),
  knowledgeBase: {
    allowed: configurators,
    shared: true,
    target,
    request: (id) => ['query ($id: ID!) { knowledgeBase(id: $id) { documents { nodes { name } } } }', { id }],
  },
  knowledgeSearch: {
    allowed: configurators,
    shared: true,
    target,
    request: (id) => ['query ($id: ID!) { knowledgeSearch(knowledgeBaseId: $id, query: "refund") { text } }', { id }],
  },
  documentsAdd: {
    allowed: developers,
    tenantWide: true,
    target,
    request: (knowledgeBaseId) => mutation('documentsAdd', { knowledgeBaseId, documents }),
    audit: 'knowledgeBase.documentsAdded',
  },
  documentsDelete: {
    allowed: developers,
    tenantWide: true,
    target,
    request: (knowledgeBaseId) => mutation('documentsDelete', { knowledgeBaseId, names: ['policy'] }),
    audit: 'knowledgeBase.documentsDeleted',
  },
};
