import { RE2JS } from 're2js';
import { UserError, messageOf } from '../../base/errors.js';
import { type Json, isJsonObject } from '../../base/json.js';
import { describeExcess } from '../../base/json-size.js';
import type { Limits } from '../../base/limits.js';
import { compileSchema } from '../../base/json-schema.js';

const SCHEMA_BYTES = 256 * 1024;

export function acceptSchema(schema: Json | undefined, path: string, limits: Limits): Json | undefined {
  if (schema === undefined || schema === null) return undefined;
  requireSmall(schema, path, limits);
  try {
    compileSchema(schema);
    return schema;
  } catch (error) {
    throw new UserError('INPUT_INVALID', `${path} is not valid: ${messageOf(error)}.`, path);
  }
}

/** Whoever imports a schema cannot mend it, so a pattern that RE2 cannot run is left for the server to check. */
export function relaxSchema(schema: Json | undefined, path: string, limits: Limits): Json | undefined {
  return schema === undefined ? undefined : withLinearPatterns(requireSmall(schema, path, limits));
}

function requireSmall(schema: Json, path: string, { jsonDepth }: Limits): Json {
  const excess = describeExcess(schema, { jsonDepth, valueBytes: SCHEMA_BYTES });
  if (excess) throw new UserError('LIMIT_EXCEEDED', `${path} ${excess}.`, path);
  return schema;
}

function withLinearPatterns(part: Json): Json {
  if (Array.isArray(part)) return part.map(withLinearPatterns);
  if (!isJsonObject(part)) return part;
  const kept = Object.entries(part).filter(
    ([key, value]) => key !== 'pattern' || typeof value !== 'string' || isLinear(value),
  );
  return Object.fromEntries(kept.map(([key, value]) => [key, withLinearPatterns(value)]));
}

function isLinear(pattern: string): boolean {
  try {
    RE2JS.compile(RE2JS.translateRegExp(pattern));
    return true;
  } catch {
    return false;
  }
}
