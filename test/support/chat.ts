const MESSAGE = 'turn role text status';
const SENT = `conversation { id } run { id } reply { ${MESSAGE} }`;

/** One conversation with a workflow, which its first message creates. `common` goes with every message. */
export function chatWith(client, workflow, common = {}) {
  const chat = {
    id: undefined,
    /** The turn's run, with the `reply` as it was when the mutation answered. Options: those of `chatSend`. */
    async send(message: string, options = {}) {
      const input = { workflowId: workflow.id, conversationId: chat.id, message, ...common, ...options };
      const { conversation, run, reply } = await client.mutate('chatSend', input, SENT);
      chat.id = conversation.id;
      return { ...client.run(run), reply };
    },
    /** Waits for the turn to finish or to need a person, and gives the reply's text. */
    say: async (message: string, options = {}) => (await chat.send(message, { waitMs: 60_000, ...options })).reply.text,
    async read(selection: string, reader = client) {
      const text = `query ($id: ID!) { conversation(id: $id) { ${selection} } }`;
      return (await reader.query(text, { id: chat.id })).conversation;
    },
    /** Oldest first. */
    messages: async (reader = client) =>
      (await chat.read(`messages { nodes { ${MESSAGE} } }`, reader)).messages.nodes.toReversed(),
    texts: async (reader = client) => (await chat.messages(reader)).map(({ text }) => text),
  };
  return chat;
}

/** Waits for the end of a run, and gives its REPLY events. */
export async function replyEvents(run) {
  const events = await run.events({ selection: 'type nodeId text replyId replaces' });
  return events.filter(({ type }) => type === 'REPLY');
}

/** What a client shows after these REPLY events: one text for each reply that is not empty. */
export function shown(events) {
  const texts = new Map();
  for (const { replyId, replaces, text } of events)
    texts.set(replyId, (replaces ? '' : (texts.get(replyId) ?? '')) + text);
  return [...texts.values()].filter(Boolean);
}

export const reply = (message: string, rest = {}) => ({ id: 'say', type: 'reply', message, ...rest });

export const answer = (rest = {}) => ({
  id: 'answer',
  type: 'llm',
  model: 'default',
  promptTemplate: '{{ sys.message }}',
  reply: true,
  ...rest,
});
