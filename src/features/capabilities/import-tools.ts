import { z } from 'zod';
import { authorize } from '../../access/ability.js';
import { UserError } from '../../base/errors.js';
import type { Json } from '../../base/json.js';
import { describeDepth, isFarTooDeep } from '../../base/json-depth.js';
import { describeExcess } from '../../base/json-size.js';
import type { Limits } from '../../base/limits.js';
import { isHttpUrl } from '../../capabilities/outbound/endpoint.js';
import { secretHeaders } from '../../capabilities/outbound/headers.js';
import { parseRegistration } from '../../capabilities/registry/registration.js';
import { lockNames } from '../../capabilities/registry/users.js';
import { convertOperations } from '../../capabilities/tools/openapi/convert-operations.js';
import { parseYaml } from '../../ir/text/yaml-document.js';
import { valueOfYaml } from '../../ir/text/yaml-value.js';
import type { RequestContext } from '../context.js';
import { addCapability, present } from './capabilities.js';
import { toolKind } from './tools.js';

const request = z.object({
  document: z.string(),
  baseUrl: z.string().refine(isHttpUrl, 'expected an http or https URL').nullish(),
  headers: secretHeaders.nullish(),
  prefix: z.string().nullish(),
  operations: z.array(z.string()).nullish(),
});

/** Registers a tool for each chosen operation of an OpenAPI document, or none. */
export async function importTools(ctx: RequestContext, input: object) {
  authorize(ctx.actor, 'create', 'Capability');
  const { document, baseUrl, headers, prefix, operations } = parseRegistration(request, input);
  const { registrations, skipped } = await convertOperations(
    readOpenApi(document, ctx.limits),
    {
      baseUrl: baseUrl ?? undefined,
      headers: headers ?? {},
      prefix: prefix ?? '',
      operations: operations ?? undefined,
    },
    ctx.limits,
  );
  return ctx.transaction(async (tx) => {
    // All at once and in order, or two imports could deadlock.
    await lockNames(
      tx,
      registrations.map(({ name }) => ({ kind: toolKind.name, name })),
      'change',
    );
    const tools = [];
    for (const registration of registrations) {
      // Through JSON, which drops the keys that have no value.
      const given = JSON.parse(JSON.stringify(registration)) as typeof registration;
      tools.push(present(toolKind, await addCapability(ctx, tx, toolKind, given)));
    }
    return { tools, skipped };
  });
}

/** Bounds such as the largest 64-bit integer are common, so they do not refuse the document as they would a workflow. */
function readOpenApi(given: string, limits: Limits): Json {
  const text = given.replace(/^\uFEFF/, '');
  if (isFarTooDeep(text, limits))
    throw new UserError('LIMIT_EXCEEDED', `The document ${describeDepth(limits)}.`, 'document');
  const value = tryJson(text) ?? readYaml(text, limits);
  const excess = describeExcess(value, limits);
  if (excess) throw new UserError('LIMIT_EXCEEDED', `The document ${excess}.`, 'document');
  return value;
}

function tryJson(text: string): Json | undefined {
  try {
    return JSON.parse(text) as Json;
  } catch {
    return undefined;
  }
}

function readYaml(text: string, limits: Limits): Json {
  if (Buffer.byteLength(text) > limits.irBytes) {
    const message = `The document is not JSON, and as YAML it is larger than the limit of ${limits.irBytes} bytes (WEFT_LIMIT_IR_BYTES).`;
    throw new UserError('LIMIT_EXCEEDED', message, 'document');
  }
  try {
    return valueOfYaml(parseYaml(text, limits), limits, { rounding: true });
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw new UserError(error.code === 'LIMIT_EXCEEDED' ? error.code : 'INPUT_INVALID', error.message, 'document');
  }
}
