import { deleteCapability, listCapabilities } from '../../features/capabilities/capabilities.js';
import {
  createKnowledgeBase,
  findKnowledgeBase,
  knowledgeBaseKind,
  updateKnowledgeBase,
} from '../../features/knowledge/bases.js';
import { addDocuments, deleteDocuments } from '../../features/knowledge/change-documents.js';
import {
  countDocuments,
  countFailedDocuments,
  countPendingDocuments,
  listDocuments,
} from '../../features/knowledge/documents.js';
import { searchKnowledge, tryKnowledgeBase } from '../../features/knowledge/search.js';
import type { Resolvers } from '../generated/resolvers.js';
import { payload, payloadOf } from '../payload.js';

export const knowledge: Resolvers = {
  Query: {
    knowledgeBase: (_, { id }, ctx) => findKnowledgeBase(ctx, id),
    knowledgeBases: (_, page, ctx) => listCapabilities(ctx, knowledgeBaseKind, page),
    knowledgeSearch: (_, input, ctx) => searchKnowledge(ctx, input),
  },
  Mutation: {
    knowledgeBaseCreate: (_, { input }, ctx) => payload('knowledgeBase', createKnowledgeBase(ctx, input)),
    knowledgeBaseUpdate: (_, { input: { knowledgeBaseId, ...changes } }, ctx) =>
      payload('knowledgeBase', updateKnowledgeBase(ctx, knowledgeBaseId, changes)),
    knowledgeBaseTry: (_, { input }, ctx) => payload('trial', tryKnowledgeBase(ctx, input)),
    knowledgeBaseDelete: (_, { input }, ctx) =>
      payload('deletedId', deleteCapability(ctx, knowledgeBaseKind, input.knowledgeBaseId)),
    documentsAdd: (_, { input }, ctx) => payloadOf(addDocuments(ctx, input)),
    documentsDelete: (_, { input }, ctx) => payloadOf(deleteDocuments(ctx, input)),
  },
  KnowledgeBase: {
    documents: (base, request, ctx) => listDocuments(ctx, base, request),
    totalDocuments: ({ id }, _, ctx) => countDocuments(ctx, id),
    pendingDocuments: ({ id }, _, ctx) => countPendingDocuments(ctx, id),
    failedDocuments: ({ id }, _, ctx) => countFailedDocuments(ctx, id),
  },
};
