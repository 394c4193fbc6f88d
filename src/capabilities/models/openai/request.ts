import type { JsonObject } from '../../../base/json.js';
import type { ChatMessage, ChatRequest, Image } from '../../../nodes/ports/models.js';

/** The keys of the body that say what is asked. */
export function bodyOf({ messages, tools = [], options = {} }: ChatRequest) {
  const { output_config: _effort, cache_control: _cache, ...understood } = options;
  const functions = tools.map(({ name, description, inputSchema }) => ({
    type: 'function',
    function: { name, description, parameters: inputSchema },
  }));
  return { ...understood, messages: messages.map(messageOf), ...(tools.length > 0 && { tools: functions }) };
}

function messageOf(message: ChatMessage): JsonObject {
  const { role, content } = message;
  if (message.role === 'tool') return { role, content, tool_call_id: message.toolCallId };
  if (message.role === 'user' && message.images?.length) {
    return { role, content: [...(content ? [{ type: 'text', text: content }] : []), ...message.images.map(imageOf)] };
  }
  if (message.role !== 'assistant' || !message.toolCalls?.length) return { role, content };

  // DeepSeek refuses a tool's result unless it gets back the reasoning that led to the call.
  const thought = message.thoughts?.find(({ type }) => type === 'reasoning_content');
  return {
    role,
    content,
    ...(thought && { reasoning_content: thought.text ?? '' }),
    tool_calls: message.toolCalls.map(({ id, ...call }) => ({ id, type: 'function', function: call })),
  };
}

function imageOf({ mediaType, base64 }: Image): JsonObject {
  return { type: 'image_url', image_url: { url: `data:${mediaType};base64,${base64}` } };
}
