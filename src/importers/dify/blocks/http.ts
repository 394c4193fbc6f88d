import { z } from 'zod';
import { headerName } from '../../../base/header-name.js';
import type { Json, JsonObject } from '../../../base/json.js';
import { quote } from '../../../ir/findings.js';
import { REMOVED } from '../credentials.js';
import { Untranslatable, count, json, part, readShape, text, textOf } from '../shapes.js';
import type { Step, Translator } from '../step.js';
import { isConstant, piecesOf, templateOf, textValueOf } from '../values/text.js';
import { NUMBER, OBJECT, TEXT } from '../values/types.js';
import { goesOnAfterFailure } from './error-strategy.js';
import { bodyOf, bodySchema, linesOf } from './http-body.js';
import { CALL_TIMEOUT_MS } from './tool.js';

const requestSchema = z.object({
  method: text,
  url: text,
  headers: text,
  params: text,
  authorization: part({ type: text, config: part({ type: text, api_key: text, header: text }) }),
  body: bodySchema,
  timeout: part({ connect: count, read: count, write: count }),
  ssl_verify: json,
  retry_config: part({ retry_enabled: json }),
});
type Request = z.output<typeof requestSchema>;
type Pair = [name: string, value: string];

const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE'];
const LONGEST_TIMEOUT_MS = 3_600_000;

export const httpRequest: Translator = (step) => {
  const data = readShape(requestSchema, step.block.data);
  const method = data.method.toUpperCase();
  if (!METHODS.includes(method)) throw new Untranslatable(`Weft sends no ${quote(method)} requests`);
  if (step.isRead('files')) throw new Untranslatable('another node reads the file that it downloads');
  if (data.ssl_verify === false) {
    step.warn("It now verifies the server's certificate.", 'Have the operator trust the authority that issued it.');
  }

  const isSecret = ([, value]: Pair) => withConstants(step, value).includes(REMOVED);
  const [headers, params] = [[...linesOf(data.headers), ...authorizationOf(data)], linesOf(data.params)];
  const secrets = [...headers, ...params].filter(isSecret).map(([name]) => name);
  const { before, body, contentType } = bodyOf(step, data.body, method);
  const sent = headers.filter((pair) => !isSecret(pair) && isSendable(step, pair));
  const typed = sent.some(([name]) => /^content-type$/i.test(name)) && data.body.type !== 'form-data';
  const own =
    contentType && !typed
      ? [...sent.filter(([name]) => !/^content-type$/i.test(name)), ['Content-Type', contentType] as Pair]
      : sent;
  const seconds = Object.values(data.timeout).reduce<number>((total, each) => total + (each ?? 0), 0);
  return [
    ...before,
    {
      id: step.id,
      type: 'http',
      method,
      ...targetOf(step, withConstants(step, data.url.trim()), secrets),
      query: valuesOf(
        step,
        params.filter((pair) => !isSecret(pair)),
      ),
      headers: valuesOf(step, [...new Map(own)]),
      body,
      // Dify takes any status for an answer, unless the node has retries or something to do on failure.
      anyStatus: goesOnAfterFailure(step) || data.retry_config.retry_enabled ? undefined : true,
      timeoutMs: Math.min(seconds * 1000 + (data.timeout.read ? 0 : CALL_TIMEOUT_MS), LONGEST_TIMEOUT_MS),
      outputMapping: step.gives({
        body: [TEXT, '{{ body }}'],
        status_code: [NUMBER, '$.status'],
        headers: [OBJECT, '$.headers'],
      }),
    },
  ];
};

function authorizationOf({ authorization: { type, config } }: Request): Pair[] {
  if (type !== 'api-key') return [];
  // A key that was blanked before the export was shared is still needed.
  const key = config.api_key.trim() || REMOVED;
  if (config.type === 'basic' && !isConstant(key) && key.includes(':')) {
    throw new Untranslatable('it builds a user name and password from variables');
  }
  const scheme = { bearer: 'Bearer ', basic: 'Basic ' }[config.type];
  return [[config.header || 'Authorization', typeof scheme === 'string' ? scheme + key : key]];
}

/** Puts in the values of environment variables, which often hold the start of an address. */
function withConstants({ draft }: Step, source: string): string {
  const pieces = piecesOf(source).map((piece) => {
    if (typeof piece === 'string') return piece;
    const constant =
      piece[0] === 'env' && piece.length === 2 ? draft.global('env', piece[1] ?? '')?.constant : undefined;
    return textOf(constant) || `{{#${piece.join('.')}#}}`;
  });
  return pieces.join('');
}

/** A request that needs a credential goes through a connection, which is where Weft keeps those. */
function targetOf(step: Step, url: string, secrets: string[]): JsonObject {
  if (url === '') throw new Untranslatable('it has no URL');
  const addressOf = (source: string) => {
    if (templateOf(step, source).includes("{{ '")) throw new Untranslatable('its URL holds braces');
    if (piecesOf(source.replace(/\?.*/s, '')).slice(1).some(Array.isArray)) {
      step.warn(
        'A value that is put into its path is now percent-encoded, slashes too.',
        'Check that the value is one segment.',
      );
    }
    return textValueOf(step, source);
  };
  if (secrets.length === 0 && !url.includes(REMOVED)) return { url: addressOf(url) };

  const [, host, path = '', search = ''] =
    /^https?:\/\/(?:[^/@]*@)?([\w.:-]{1,100})(\/[^?]*)?(?:\?(.*))?$/s.exec(url) ?? [];
  if (host === undefined || host.includes(REMOVED))
    throw new Untranslatable('it sends a credential to a host that is not written out');
  const pairs = search.split('&').filter(Boolean);
  const inUrl = pairs.filter((pair) => pair.includes(REMOVED)).map((pair) => pair.replace(/=.*/s, ''));
  const below = path.split(REMOVED).at(-1) ?? '';
  const held = [...secrets, ...inUrl].map(quote).concat(below === path ? [] : ['the secret part of the path']);
  step.draft.notices.push({
    code: 'IMPORT_CREDENTIAL',
    nodeId: step.id,
    message: `It now calls the connection ${quote(host)}, which has to hold its credentials: ${held.join(', ') || 'the login'}.`,
    hint: 'Register an HTTP connection of that name, with them in its headers or its base URL.',
  });
  const kept = pairs.filter((pair) => !pair.includes(REMOVED)).join('&');
  return { connection: host, path: addressOf(kept ? `${below}?${kept}` : below) };
}

function isSendable(step: Step, [name]: Pair): boolean {
  if (!isConstant(name) || headerName.safeParse(name).success) return true;
  step.warn(`Its header ${quote(name)} was left out, since a workflow may not set it.`, 'Most servers do not need it.');
  return false;
}

function valuesOf(step: Step, pairs: Pair[]): JsonObject | undefined {
  const values = new Map<string, Json>();
  for (const [name, source] of pairs) {
    if (name.includes('{{#')) throw new Untranslatable('a variable names one of its headers or parameters');
    const value = textValueOf(step, source);
    values.set(name, values.has(name) ? [values.get(name) ?? [], value].flat() : value);
  }
  return values.size > 0 ? Object.fromEntries(values) : undefined;
}
