import type { Json, JsonObject } from '../../../base/json.js';
import type { ChatMessage, ChatRequest, OfferedTool } from '../../../nodes/ports/models.js';

/** Anthropic refuses a key that it does not know, and the same options go to a node's fallback models. */
const UNDERSTOOD = new Set(['top_p', 'top_k', 'thinking', 'output_config', 'cache_control']);

/** The keys of the body that say what is asked. */
export function bodyOf({ messages, temperature, tools = [], options = {} }: ChatRequest) {
  const system = messages.flatMap(({ role, content }) => (role === 'system' && content ? content : [])).join('\n\n');
  const turns = turnsOf(messages.filter(({ role }) => role !== 'system'));
  return {
    ...Object.fromEntries(Object.entries(options).filter(([key]) => UNDERSTOOD.has(key))),
    stop_sequences: options.stop === undefined ? undefined : [options.stop].flat(),
    temperature,
    tools: tools.length > 0 ? tools.map(toolOf) : undefined,
    // A conversation needs a turn, even if the node has only a system message.
    ...(turns.length > 0
      ? { system: system || undefined, messages: turns }
      : { messages: [{ role: 'user', content: system }] }),
  };
}

/** The results of one round's tools belong in one turn. A turn may not be empty. */
function turnsOf(messages: ChatMessage[]) {
  const turns: { role: 'user' | 'assistant'; content: Json[] }[] = [];
  for (const message of messages) {
    const role = message.role === 'assistant' ? 'assistant' : 'user';
    const content = blocksOf(message);
    const last = turns.at(-1);
    if (last?.role === role) last.content.push(...content);
    else if (content.length > 0) turns.push({ role, content });
  }
  return turns;
}

function blocksOf(message: ChatMessage): Json[] {
  const { content } = message;
  const text = content.trim() ? [{ type: 'text', text: content }] : [];
  switch (message.role) {
    case 'system':
      return text;
    case 'user':
      return [
        ...(message.images ?? []).map(({ mediaType, base64 }) => ({
          type: 'image',
          source: { type: 'base64', media_type: mediaType, data: base64 },
        })),
        ...text,
      ];
    case 'assistant':
      return [
        ...(message.thoughts ?? []).filter(({ type }) => type === 'thinking' || type === 'redacted_thinking'),
        ...text,
        ...(message.toolCalls ?? []).map((call) => ({
          type: 'tool_use',
          id: idOf(call.id),
          name: call.name,
          input: JSON.parse(call.arguments) as Json,
        })),
      ];
    case 'tool':
      return [{ type: 'tool_result', tool_use_id: idOf(message.toolCallId), content, is_error: message.failed }];
  }
}

/** The call may be another provider's, from before a fallback. */
function idOf(id: string): string {
  return id.replace(/[^\w-]/g, '_');
}

/** Anthropic refuses these keywords at the top of a schema. The tool still checks its input against all of it. */
function toolOf({ name, description, inputSchema }: OfferedTool) {
  const { allOf: _all, anyOf: _any, oneOf: _one, ...schema }: JsonObject = inputSchema;
  return { name, description, input_schema: schema };
}
