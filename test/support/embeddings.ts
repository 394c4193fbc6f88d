import type { ServerResponse } from 'node:http';
import { crc32 } from 'node:zlib';
import type { Call } from './loopback.js';

/** Gives a text's vector, or the `status` and `body` that the whole request is to get. */
export type Embedder = (text: string, request: Call) => Embedded | Promise<Embedded>;
type Embedded = number[] | { status: number; body?: string };

const DIMENSIONS = 64;

/** Texts that share words lie near each other. */
export function embedWords(text: string) {
  const vector = Array.from({ length: DIMENSIONS }, () => 0.01);
  for (const word of text.toLowerCase().match(/\p{sc=Han}|[\p{L}\d]+/gu) ?? []) vector[crc32(word) % DIMENSIONS]++;
  return vector;
}

/** Each text costs one token. The vectors come last first, as their `index` allows. */
export async function answerEmbeddings(request: Call, response: ServerResponse, embedder: Embedder) {
  const answers = await Promise.all(request.body.input.map(async (text) => embedder(text, request)));
  const refusal = answers.find((answer) => !Array.isArray(answer));
  if (refusal) return void response.writeHead(refusal.status).end(refusal.body);
  const data = answers.map((embedding, index) => ({ object: 'embedding', index, embedding })).toReversed();
  const usage = { prompt_tokens: data.length, total_tokens: data.length };
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ object: 'list', data, usage }));
}
