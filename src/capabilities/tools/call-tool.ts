import { text } from 'node:stream/consumers';
import { StepError } from '../../base/errors.js';
import { type Json, type JsonObject, jsonPointer } from '../../base/json.js';
import { describeExcess } from '../../base/json-size.js';
import type { Limits } from '../../base/limits.js';
import { parseJson } from '../../base/parse-json.js';
import type { CallOptions } from '../../nodes/ports.js';
import { excerpt } from '../outbound/failures.js';
import type { OutboundRequest, Send } from '../outbound/send.js';
import type { Tool } from './tool.js';
import { appendQuery, fillUrl } from './url-template.js';

export async function callTool(
  { send, limits }: { send: Send; limits: Limits },
  tool: Tool,
  input: JsonObject,
  options: CallOptions,
): Promise<Json> {
  const { endpoint } = tool;
  const reply = await send(endpoint, requestFor(tool, acceptInput(tool, input), options));
  const body = await text(reply.body);
  const result = readResult(body, reply.contentType);

  const excess = describeExcess(result, limits);
  if (excess) {
    throw new StepError('LIMIT_EXCEEDED', `${endpoint.subject} gave a result that ${excess}.`, {
      hint: 'Ask the tool for less.',
    });
  }
  checkResult(tool, result, body);
  return endpoint.scrubber.result(result);
}

/** A field that is not set maps to null. Where the schema has no room for null, the input counts as not given. */
function acceptInput(tool: Tool, input: JsonObject): JsonObject {
  const mismatch = tool.validateInput?.(input);
  if (!mismatch) return input;
  const given = Object.entries(input).filter(
    ([key, value]) => value !== null || jsonPointer([key]) !== mismatch.pointer,
  );
  if (given.length < Object.keys(input).length) return acceptInput(tool, Object.fromEntries(given));
  throw new StepError('TOOL_INPUT_INVALID', `${tool.endpoint.subject} cannot take this input: ${mismatch.message}.`, {
    hint: "Make the node's inputMapping fit the tool's inputSchema.",
  });
}

function requestFor({ endpoint, http }: Tool, input: JsonObject, options: CallOptions): OutboundRequest {
  const { method } = http;
  const { signal, idempotencyKey } = options;
  const url = fillUrl(endpoint.subject, http.url, input);
  const rest = Object.fromEntries(Object.entries(input).filter(([name]) => !http.urlInputs.includes(name)));
  const headers = { accept: 'application/json, */*;q=0.8', 'idempotency-key': idempotencyKey };
  if (method === 'GET') return { method, url: appendQuery(endpoint.subject, url, rest), headers, signal };
  return {
    method,
    url,
    headers: { ...headers, 'content-type': 'application/json' },
    body: JSON.stringify(rest),
    signal,
  };
}

/** Servers often mislabel an object or a list, but plain text such as `1.10` has to stay as it is. */
function readResult(body: string, contentType: string): Json {
  if (body === '') return null;
  if (!/json/i.test(contentType) && !/^\s*[{[]/.test(body)) return body;
  try {
    return parseJson(body);
  } catch {
    return body;
  }
}

function checkResult({ endpoint, validateOutput }: Tool, result: Json, body: string): void {
  const mismatch = validateOutput?.(result);
  if (!mismatch) return;
  // A long id is kept as text, yet the server did send the integer that its schema promises.
  if (result !== body && /\d{16}/.test(body) && !validateOutput?.(JSON.parse(body) as Json)) return;
  const problem = excerpt(endpoint, mismatch.message);
  throw new StepError('TOOL_OUTPUT_INVALID', `${endpoint.subject} gave a result that does not fit: ${problem}.`, {
    hint: "Ask a developer to compare the tool's outputSchema with what its server sends.",
  });
}
