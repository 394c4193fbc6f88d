import { type Row, aWorkflow, admins, configurators, mutation, readers } from './rows.js';

// The admin owns these, so they are never a runner's own.
async function aConversation(weft) {
  const input = { workflowId: await aWorkflow(weft) };
  return (await weft.mutate('conversationCreate', input, 'conversation { id }')).conversation.id;
}

export const chat: Record<string, Row> = {
  conversation: {
    allowed: readers,
    target: aConversation,
    request: (id) => [`{ conversation(id: "${id}") { owner { name } workflow { key } messages { nodes { text } } } }`],
  },
  conversations: {
    allowed: [...readers, 'runner'],
    request: () => ['{ conversations { nodes { id } } }'],
  },
  conversationCreate: {
    allowed: [...configurators, 'runner'],
    target: aWorkflow,
    request: (workflowId) => mutation('conversationCreate', { workflowId }),
    audit: 'conversation.created',
  },
  conversationDelete: {
    allowed: admins,
    target: aConversation,
    request: (conversationId) => mutation('conversationDelete', { conversationId }),
    audit: 'conversation.deleted',
  },
  chatSend: {
    allowed: [...configurators, 'runner'],
    target: aWorkflow,
    request: (workflowId) => mutation('chatSend', { workflowId, message: 'Hello' }),
    audit: 'run.started',
  },
};
