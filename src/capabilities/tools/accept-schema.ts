import { RE2JS } from 're2js';
import { UserError, messageOf } from '../../base/errors.js';
import { type Json, isJsonObject } from '../../base/json.js';
import { describeDepth } from '../../base/json-depth.js';
import { measureJson } from '../../base/json-size.js';
import type { Limits } from '../../base/limits.js';
import { isSafeNumber } from '../../base/parse-json.js';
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

/** Whoever imports a schema cannot mend it, so a pattern that RE2 cannot run, or a number past 2^53, is left to the server. */
export function relaxSchema(schema: Json | undefined, path: string, limits: Limits): Json | undefined {
  return schema === undefined ? undefined : checkablePart(requireSmall(schema, path, limits));
}

function requireSmall(schema: Json, path: string, limits: Limits): Json {
  const { bytes, depth } = measureJson(schema);
  const tooLarge = bytes > SCHEMA_BYTES && `is larger than the limit of ${SCHEMA_BYTES} bytes for a schema`;
  const excess = depth > limits.jsonDepth ? describeDepth(limits) : tooLarge;
  if (excess) throw new UserError('LIMIT_EXCEEDED', `${path} ${excess}.`, path);
  return schema;
}

function checkablePart(part: Json): Json {
  if (Array.isArray(part)) return part.map(checkablePart);
  if (!isJsonObject(part)) return part;
  const kept = Object.entries(part).filter(([key, value]) => isCheckable(key, value));
  return Object.fromEntries(kept.map(([key, value]) => [key, checkablePart(value)]));
}

function isCheckable(keyword: string, value: Json): boolean {
  if (keyword !== 'pattern' || typeof value !== 'string') {
    return [value].flat().every((item) => typeof item !== 'number' || isSafeNumber(item));
  }
  try {
    RE2JS.compile(RE2JS.translateRegExp(value));
    return true;
  } catch {
    return false;
  }
}
