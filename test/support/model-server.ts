import type { ServerResponse } from 'node:http';
import { setImmediate } from 'node:timers/promises';
import { type Embedder, answerEmbeddings, embedWords } from './embeddings.js';
import { type Call, startLoopback } from './loopback.js';

interface ScriptedReply {
  /** Each text is streamed as one event. A promise among them holds the stream until it resolves. */
  text?: string | (string | Promise<unknown>)[];
  /** Sent first, as `reasoning_content`. */
  reasoning?: string;
  /** By default 10 in and 5 out. With null, none is reported. */
  usage?: { input: number; output: number } | null;
  finishReason?: string;
  /** Stops after the text, before the finish reason: by ending the response, or by breaking the connection. */
  cut?: 'end' | 'reset';
  /** Writes one byte at a time. */
  splitBytes?: boolean;
  /** Answers with this status, `headers` and `body` in place of a stream. */
  status?: number;
  headers?: Record<string, string>;
  body?: string;
}

type Answer = string | ScriptedReply;
type Script = Answer | ((request: Call) => Answer | Promise<Answer>);

/** Stands in for an OpenAI-compatible provider. Requests get the scripts in order, and the last script stays. */
export async function startModelServer(...initial: Script[]) {
  let scripts = initial;
  let embedder: Embedder = embedWords;

  const server = await startLoopback(async (request, response) => {
    if (request.path === '/v1/embeddings') return answerEmbeddings(request, response, embedder);
    if (request.path !== '/v1/chat/completions') return void response.writeHead(404).end();
    const script = (scripts.length > 1 ? scripts.shift() : scripts[0]) ?? { status: 400, body: 'Nothing is scripted' };
    const answer = typeof script === 'function' ? await script(request) : script;
    const reply = typeof answer === 'string' ? { text: answer } : answer;
    if (reply.status) response.writeHead(reply.status, reply.headers).end(reply.body);
    else await stream(request, response, reply);
  });
  const baseUrl = `${server.url}/v1`;

  return {
    baseUrl,
    requests: server.calls,
    /** Replaces the scripts. */
    script: (...next: Script[]) => void (scripts = next),
    /** Replaces how a text is embedded, which by default is by its words. */
    embedWith: (next: Embedder) => void (embedder = next),
    /** Resolves with the nth request, counted from 1. */
    untilRequest: (nth = 1) => server.untilCall(nth),
    /** The input of `modelRegister` for this server. */
    model: (name = 'default', rest: Record<string, unknown> = {}) => ({
      name,
      provider: 'OPENAI_COMPATIBLE',
      model: 'scripted',
      baseUrl,
      ...rest,
    }),
    close: () => server.close(),
  };
}

async function stream(request: Call, response: ServerResponse, reply: ScriptedReply) {
  const { text = [], usage = { input: 10, output: 5 }, finishReason = 'stop' } = reply;

  async function send(fields: object) {
    const event = { id: 'chatcmpl-1', object: 'chat.completion.chunk', model: request.body.model, ...fields };
    const bytes = Buffer.from(`data: ${JSON.stringify(event)}\n\n`);
    for (const part of reply.splitBytes ? Array.from(bytes, (byte) => Buffer.of(byte)) : [bytes]) {
      await new Promise((written) => response.write(part, written));
      if (reply.splitBytes) await setImmediate();
    }
  }
  const sendDelta = (delta: object, finish_reason: string | null = null) =>
    send({ choices: [{ index: 0, delta, finish_reason }] });

  response.writeHead(200, { 'content-type': 'text/event-stream' });
  await sendDelta({ role: 'assistant', content: '' });
  if (reply.reasoning) await sendDelta({ content: null, reasoning_content: reply.reasoning });
  for (const content of [text].flat()) await (typeof content === 'string' ? sendDelta({ content }) : content);
  if (reply.cut === 'end') return void response.end();
  if (reply.cut === 'reset') return void response.destroy();

  await sendDelta({}, finishReason);
  if (usage && request.body.stream_options?.include_usage) {
    const { input, output } = usage;
    await send({
      choices: [],
      usage: { prompt_tokens: input, completion_tokens: output, total_tokens: input + output },
    });
  }
  response.end('data: [DONE]\n\n');
}
