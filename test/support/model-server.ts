import { type Embedder, answerEmbeddings, embedWords } from './embeddings.js';
import { type Call, startLoopback } from './loopback.js';
import { type StreamedReply, streamAsAnthropic, streamAsOpenAi } from './model-streams.js';

interface ScriptedReply extends StreamedReply {
  /** Answers with this status, `headers` and `body` in place of a stream. */
  status?: number;
  headers?: Record<string, string>;
  body?: string;
}

type Answer = string | ScriptedReply;
type Script = Answer | ((request: Call) => Answer | Promise<Answer>);

const streams = { '/v1/chat/completions': streamAsOpenAi, '/v1/messages': streamAsAnthropic };

/** Stands in for either kind of provider. Requests get the scripts in order, and the last script stays. */
export async function startModelServer(...initial: Script[]) {
  let scripts = initial;
  let embedder: Embedder = embedWords;

  const server = await startLoopback(async (request, response) => {
    if (request.path === '/v1/embeddings') return answerEmbeddings(request, response, embedder);
    const stream = streams[request.path];
    if (!stream) return void response.writeHead(404).end();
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
