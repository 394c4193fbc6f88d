import { z } from 'zod';
import { headerName } from '../../base/header-name.js';
import { jsonPointer } from '../../base/json.js';
import type { NodeProblem } from '../../ir/node-spec.js';
import { capability, mapping, value } from '../../ir/parts.js';
import { defineNodeType } from '../node-type.js';
import { checkOneOf, invalid } from '../one-of.js';
import type { HttpRequest } from '../ports/connections.js';
import { resolveTarget } from './target.js';

const READING_METHODS = ['GET', 'HEAD'];
const JSON_TEXT = /^[\s[]*\{\s*"/;

const httpConfig = z.strictObject({
  method: z.enum([...READING_METHODS, 'POST', 'PUT', 'PATCH', 'DELETE']).default('GET'),
  connection: capability('connection', { types: ['HTTP'] }).optional(),
  path: value({ fits: { type: 'string' } })
    .optional()
    .describe("Added to the connection's base URL."),
  url: value({ fits: { type: 'string' } })
    .optional()
    .describe('The whole address, for a call without a connection.'),
  inputMapping: mapping().optional().describe('Values that the templates see besides the state.'),
  query: mapping().optional().describe('Values by the name of a query parameter.'),
  headers: mapping().optional().describe('Values by the name of a header.'),
  body: value().optional().describe('Text is sent as it is and anything else as JSON, unless Content-Type is set.'),
  anyStatus: z.boolean().optional().describe('A status outside 2xx is a result too, and no failure.'),
});

type Config = z.output<typeof httpConfig>;

export const httpNode = defineNodeType<Config, HttpRequest>({
  type: 'http',
  description: 'Sends an HTTP request.',
  config: httpConfig,
  result: { status: { type: 'integer' }, headers: { type: 'object' }, body: { type: 'any' } },
  effect: 'write',
  check: (config) => [...checkTarget(config), ...checkHeaders(config), ...checkBody(config)],
  idempotent: ({ config }) => READING_METHODS.includes(config.method),
  input: ({ config, ...step }): HttpRequest => ({
    method: config.method,
    target: resolveTarget(config.url ?? config.path ?? '', step),
    query: step.resolve.mapping(config.query),
    headers: step.resolve.mapping(config.headers),
    body: config.body === undefined ? null : step.resolve.value(config.body),
  }),
  execute: ({ config, input, connections, signal, idempotencyKey }) =>
    connections.request(config.connection, { ...input, anyStatus: config.anyStatus }, { signal, idempotencyKey }),
});

function checkTarget(config: Config): NodeProblem[] {
  const problems = checkOneOf(config, ['connection', 'url']);
  if (config.url !== undefined && config.path !== undefined) {
    problems.push(invalid('/path', 'A `path` goes with a `connection`, not with a `url`.', 'Put it into `url`.'));
  }
  for (const key of ['path', 'url'] as const) {
    const source = config[key];
    if (typeof source !== 'string' || !source.includes('{%')) continue;
    const hint = 'Work the value out in `inputMapping`, and insert it with {{ }}.';
    problems.push(invalid(`/${key}`, `A \`${key}\` cannot hold a {% %} tag.`, hint));
  }
  return problems;
}

function checkHeaders({ headers = {} }: Config): NodeProblem[] {
  return Object.keys(headers).flatMap((name) =>
    (headerName.safeParse(name).error?.issues ?? []).map(({ message }) =>
      invalid(jsonPointer(['headers', name]), `The header cannot be sent: ${message}.`, 'Rename or remove it.'),
    ),
  );
}

function checkBody({ method, body }: Config): NodeProblem[] {
  if (body !== undefined && READING_METHODS.includes(method)) {
    return [invalid('/body', `A ${method} request has no body.`, 'Set `method`, or send the values in `query`.')];
  }
  if (typeof body !== 'string' || !JSON_TEXT.test(body)) return [];
  const hint = 'Write it as an object, as in { "note": "$.note" }, so that a quote in a value cannot break it.';
  return [invalid('/body', 'The body is JSON that is written as text.', hint)];
}
