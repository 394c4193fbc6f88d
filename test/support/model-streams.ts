import type { ServerResponse } from 'node:http';
import { setImmediate } from 'node:timers/promises';
import type { Call } from './loopback.js';

export interface StreamedReply {
  /** Each text is streamed as one event. A promise among them holds the stream until it resolves. */
  text?: string | (string | Promise<unknown>)[];
  /** Sent first, as `reasoning_content` or a thinking block. */
  reasoning?: string;
  /** Each is a tool's name and its arguments, which are sent as they are if they are text. */
  calls?: [name: string, input: object | string][];
  /** By default 10 in and 5 out. With null, none is reported. `cached` is a part of `input`. */
  usage?: { input: number; output: number; cached?: number } | null;
  finishReason?: string;
  /** Stops after the text, before the finish reason: by ending the response, or by breaking the connection. */
  cut?: 'end' | 'reset';
  /** Writes one byte at a time. */
  splitBytes?: boolean;
}

const DEFAULT_USAGE = { input: 10, output: 5, cached: 0 };

export async function streamAsOpenAi(request: Call, response: ServerResponse, reply: StreamedReply) {
  const { text = [], calls = [], finishReason = calls.length > 0 ? 'tool_calls' : 'stop' } = reply;
  const { usage = DEFAULT_USAGE } = reply;
  const write = open(response, reply);
  const common = { id: 'chatcmpl-1', object: 'chat.completion.chunk', model: request.body.model };
  const send = (fields: object) => write(`data: ${JSON.stringify({ ...common, ...fields })}\n\n`);
  const sendDelta = (delta: object, finish_reason: string | null = null) =>
    send({ choices: [{ index: 0, delta, finish_reason }] });

  await sendDelta({ role: 'assistant', content: '' });
  if (reply.reasoning) await sendDelta({ content: null, reasoning_content: reply.reasoning });
  for (const content of [text].flat()) await (typeof content === 'string' ? sendDelta({ content }) : content);
  for (const [index, [name, input]] of calls.entries()) {
    await sendDelta({
      tool_calls: [{ index, id: `id-${index}`, type: 'function', function: { name, arguments: '' } }],
    });
    for (const part of inHalves(input)) await sendDelta({ tool_calls: [{ index, function: { arguments: part } }] });
  }
  if (reply.cut === 'end') return void response.end();
  if (reply.cut === 'reset') return void response.destroy();

  await sendDelta({}, finishReason);
  if (usage && request.body.stream_options?.include_usage) {
    const { input, output, cached = 0 } = usage;
    const counts = { prompt_tokens: input, completion_tokens: output, total_tokens: input + output };
    await send({ choices: [], usage: { ...counts, prompt_tokens_details: { cached_tokens: cached } } });
  }
  response.end('data: [DONE]\n\n');
}

/** The input's tokens are reported at the start, with one token of output. */
export async function streamAsAnthropic(request: Call, response: ServerResponse, reply: StreamedReply) {
  const { text = [], calls = [], finishReason = calls.length > 0 ? 'tool_use' : 'end_turn' } = reply;
  const { input, output, cached = 0 } = reply.usage ?? DEFAULT_USAGE;
  const write = open(response, reply);
  const send = (type: string, fields = {}) => write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  let index = 0;

  async function sendBlock(content_block: object, deltas: object[]) {
    await send('content_block_start', { index, content_block });
    for (const delta of deltas)
      await (delta instanceof Promise ? delta : send('content_block_delta', { index, delta }));
    await send('content_block_stop', { index: index++ });
  }

  const usage = { input_tokens: input - cached, cache_read_input_tokens: cached, output_tokens: 1 };
  await send('message_start', { message: { id: 'msg_1', role: 'assistant', model: request.body.model, usage } });
  await send('ping');
  if (reply.reasoning) {
    await sendBlock({ type: 'thinking', thinking: '' }, [
      { type: 'thinking_delta', thinking: reply.reasoning },
      { type: 'signature_delta', signature: 'signed' },
    ]);
  }
  const pieces = [text]
    .flat()
    .map((piece) => (typeof piece === 'string' ? { type: 'text_delta', text: piece } : piece));
  if (pieces.length > 0) await sendBlock({ type: 'text', text: '' }, pieces);
  for (const [place, [name, given]] of calls.entries()) {
    const parts = inHalves(given).map((partial_json) => ({ type: 'input_json_delta', partial_json }));
    await sendBlock({ type: 'tool_use', id: `id-${place}`, name, input: {} }, parts);
  }
  if (reply.cut === 'end') return void response.end();
  if (reply.cut === 'reset') return void response.destroy();

  const delta = { stop_reason: finishReason, stop_sequence: null };
  await send('message_delta', { delta, usage: { input_tokens: null, output_tokens: output } });
  await send('message_stop');
  response.end();
}

function open(response: ServerResponse, { splitBytes }: StreamedReply) {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  return async (event: string) => {
    const bytes = Buffer.from(event);
    for (const part of splitBytes ? Array.from(bytes, (byte) => Buffer.of(byte)) : [bytes]) {
      await new Promise((written) => response.write(part, written));
      if (splitBytes) await setImmediate();
    }
  };
}

function inHalves(input: object | string) {
  const text = typeof input === 'string' ? input : JSON.stringify(input);
  return [text.slice(0, text.length / 2), text.slice(text.length / 2)];
}
