import { UserError, messageOf } from '../../base/errors.js';
import type { Json } from '../../base/json.js';
import { describeExcess } from '../../base/json-size.js';
import type { Limits } from '../../base/limits.js';
import { compileSchema } from '../../base/json-schema.js';

export const SCHEMA_BYTES = 256 * 1024;

export function acceptSchema(schema: Json | undefined, path: string, { jsonDepth }: Limits): Json | undefined {
  if (schema === undefined || schema === null) return undefined;
  const excess = describeExcess(schema, { jsonDepth, valueBytes: SCHEMA_BYTES });
  if (excess) throw new UserError('LIMIT_EXCEEDED', `${path} ${excess}.`, path);
  try {
    compileSchema(schema);
    return schema;
  } catch (error) {
    throw new UserError('INPUT_INVALID', `${path} is not valid: ${messageOf(error)}.`, path);
  }
}
