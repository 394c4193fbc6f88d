import {
  createConversation,
  deleteConversation,
  findConversation,
  listConversations,
} from '../../features/chat/conversations.js';
import { listMessages } from '../../features/chat/messages.js';
import { sendMessage } from '../../features/chat/send.js';
import { loadPrincipal } from '../../features/principals.js';
import { loadRun } from '../../features/runs/runs.js';
import { loadWorkflow } from '../../features/workflows/workflows.js';
import type { Resolvers } from '../generated/resolvers.js';
import { payload, payloadOf } from '../payload.js';

export const chat: Resolvers = {
  Query: {
    conversation: (_, { id, endUserId }, ctx) => findConversation(ctx, { conversationId: id, endUserId }),
    conversations: (_, request, ctx) => listConversations(ctx, request),
  },
  Mutation: {
    chatSend: (_, { input }, ctx) => payloadOf(sendMessage(ctx, input)),
    conversationCreate: (_, { input }, ctx) => payload('conversation', createConversation(ctx, input)),
    conversationDelete: (_, { input }, ctx) => payload('deletedId', deleteConversation(ctx, input)),
  },
  Conversation: {
    workflow: ({ workflowId }, _, ctx) => loadWorkflow(ctx, workflowId),
    owner: ({ ownerId }, _, ctx) => loadPrincipal(ctx, ownerId),
    messages: (conversation, page, ctx) => listMessages(ctx, conversation, page),
  },
  Message: {
    run: ({ runId }, _, ctx) => loadRun(ctx, runId),
  },
};
