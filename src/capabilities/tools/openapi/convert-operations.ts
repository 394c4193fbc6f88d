import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { UserError } from '../../../base/errors.js';
import { type Json, type JsonObject, listOf, objectOf, own } from '../../../base/json.js';
import { measureJson } from '../../../base/json-size.js';
import type { Limits } from '../../../base/limits.js';
import { textOf } from '../../outbound/encode.js';
import { isHttpUrl } from '../../outbound/endpoint.js';
import { relaxSchema } from '../accept-schema.js';
import { defineHttpTool } from '../http/define-http-tool.js';
import type { Skipped } from '../tool.js';
import { JSON_TYPE, convertInputs } from './convert-inputs.js';
import { createConverter } from './convert-schema.js';
import { follow, requireOpenApi, stringOf, unsupported } from './document.js';

export interface ImportOptions {
  baseUrl?: string;
  headers: Record<string, string>;
  prefix: string;
  /** By `operationId`, or like `GET /orders/{id}`. By default, all. */
  operations?: string[];
}

interface Operation {
  id: string;
  route: string;
  method: string;
  path: string;
  item: JsonObject;
  operation: JsonObject;
}

const METHODS = ['get', 'post', 'put', 'patch', 'delete', 'head', 'options', 'trace'];

/** Gives an input of `toolRegister` for each chosen operation that can be a tool, and at least one. */
export async function convertOperations(source: Json, options: ImportOptions, limits: Limits) {
  const document = requireOpenApi(source);
  const skipped: (Skipped & { code: string })[] = [];
  function attempt(name: string, work: () => void): void {
    try {
      work();
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      skipped.push({ name, reason: error.message, code: error.code });
    }
  }

  const all: Operation[] = [];
  for (const [path, item] of Object.entries(objectOf(document.paths))) {
    if (path.startsWith('/')) attempt(path, () => all.push(...operationsOf(path, follow(document, item))));
  }

  const registrations = new Map<string, { name: string }>();
  let bytes = 0;
  for (const operation of choose(all, options.operations, limits)) {
    attempt(operation.id, () => {
      const registration = convertOperation(document, operation, options, limits);
      if (registrations.has(registration.name)) throw unsupported('An earlier operation has the same name.');
      const { inputSchema, outputSchema = null } = defineHttpTool(registration, limits).settings;
      bytes += measureJson([inputSchema ?? null, outputSchema]).bytes;
      registrations.set(registration.name, registration);
    });
    if (bytes > limits.valueBytes) {
      throw unsupported(
        `The schemas expand past the limit of ${limits.valueBytes} bytes. Choose fewer operations.`,
        'LIMIT_EXCEEDED',
      );
    }
    // Compiling hundreds of schemas takes seconds.
    await yieldToEventLoop();
  }

  if (registrations.size > 0) return { registrations: [...registrations.values()], skipped };
  const [first] = skipped;
  throw unsupported(`No operation can be imported.${first ? ` "${first.name}": ${first.reason}` : ''}`, first?.code);
}

function operationsOf(path: string, item: JsonObject): Operation[] {
  return METHODS.filter((method) => own(item, method)).map((method) => {
    const operation = objectOf(own(item, method));
    const route = `${method.toUpperCase()} ${path}`;
    return { id: stringOf(operation.operationId) ?? route, route, method, path, item, operation };
  });
}

function choose(all: Operation[], wanted: string[] | undefined, { importedTools }: Limits): Operation[] {
  const known = new Set(all.flatMap(({ id, route }) => [id, route]));
  const unknown = wanted?.find((name) => !known.has(name));
  if (unknown !== undefined)
    throw new UserError('INPUT_INVALID', `The document has no operation "${unknown}".`, 'operations');
  const names = wanted ? new Set(wanted) : known;
  const chosen = all.filter(({ id, route }) => names.has(id) || names.has(route));
  if (chosen.length <= importedTools) return chosen;
  throw new UserError(
    'LIMIT_EXCEEDED',
    `Choose at most ${importedTools} of the ${all.length} operations.`,
    'operations',
  );
}

function convertOperation(document: JsonObject, found: Operation, options: ImportOptions, limits: Limits) {
  const { id, method, path, item, operation } = found;
  if (METHODS.indexOf(method) > METHODS.indexOf('delete'))
    throw unsupported(`Weft sends no ${method.toUpperCase()} request.`);
  const { inputSchema, http } = convertInputs(document, item, operation, Object.keys(options.headers));
  const [base = '', ...query] = (options.baseUrl ?? serverOf([operation, item, document])).split('?');
  // Some documents tell two operations on one path apart by a fragment.
  const url = base.replace(/\/$/, '') + path.replace(/#.*/s, '');
  return {
    name: options.prefix + id.replace(/[^\p{L}\p{N}_-]+/gu, '_').replace(/_$/, ''),
    description:
      [operation.summary, operation.description].flatMap((part) => stringOf(part) ?? []).join('\n\n') || undefined,
    inputSchema: relaxSchema(inputSchema, 'inputSchema', limits),
    outputSchema: relaxSchema(convertOutput(document, operation), 'outputSchema', limits),
    http: {
      ...http,
      method,
      url: query.length > 0 ? `${url}${url.includes('?') ? '&' : '?'}${query.join('?')}` : url,
      headers: options.headers,
    },
  };
}

function serverOf(levels: JsonObject[]): string {
  const { url, variables } = objectOf(levels.flatMap(({ servers }) => listOf(servers))[0]);
  const defaultOf = (name: string) => objectOf(own(objectOf(variables), name)).default ?? null;
  const filled = (stringOf(url) ?? '').replace(/\{([^{}]+)\}/g, (_, name: string) => textOf(defaultOf(name)));
  if (isHttpUrl(filled)) return filled;
  throw unsupported('The document gives no absolute URL for its server. Give `baseUrl`.');
}

/** Only if the document says what every success looks like. */
function convertOutput(document: JsonObject, { responses }: JsonObject): JsonObject | undefined {
  const successes = Object.entries(objectOf(responses)).filter(([status]) => status.startsWith('2'));
  const sources = successes.map(([status, response]) => {
    if (status === '204') return { type: 'null' };
    const content = Object.entries(objectOf(follow(document, response).content));
    return objectOf(content.find(([type]) => JSON_TYPE.test(type))?.[1]).schema;
  });
  if (sources.length === 0 || sources.includes(undefined)) return undefined;
  const converter = createConverter(document, 'writeOnly');
  const schemas = [...new Set(sources.map((schema) => converter.convert(schema)))];
  return converter.finish(schemas.length === 1 ? objectOf(schemas[0]) : { anyOf: schemas });
}
