import { answerEmbeddings, embedWords } from '../support/embeddings.js';
import { startLoopback } from '../support/loopback.js';
import { streamAsOpenAi } from '../support/model-streams.js';

/** A release's capabilities hold this address in sealed form, so it is the same for ever. */
const PORT = 28_471;
export const SERVICES_URL = `http://127.0.0.1:${PORT}`;
export const SERVICES_KEY = 'the-key-of-the-stand-in';

/**
 * Stands in for everything that a recorded release calls. The model repeats what the user has said, and any other
 * route repeats its body. Without the key, which only a stored secret can supply, a call is refused.
 */
export function startServices() {
  return startLoopback(async (call, response) => {
    if (call.headers.authorization !== `Bearer ${SERVICES_KEY}`) return void response.writeHead(401).end();
    if (call.path === '/v1/embeddings') return answerEmbeddings(call, response, embedWords);
    if (call.path === '/v1/chat/completions') {
      const said = call.body.messages.filter(({ role }) => role === 'user').map(({ content }) => content);
      return streamAsOpenAi(call, response, { text: said.join(' + ') });
    }
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ got: call.body ?? null }));
  }, PORT);
}
