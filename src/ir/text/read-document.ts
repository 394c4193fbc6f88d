import { UserError } from '../../base/errors.js';
import { isDeeperThan } from '../../base/json-depth.js';
import { type SizeLimit, describeSize } from '../../base/json-size.js';
import type { Json } from '../../base/json.js';
import type { Limits } from '../../base/limits.js';
import { isSafeNumber } from '../../base/parse-json.js';
import { findRepeatedKey } from '../../base/repeated-key.js';
import { type Position, type YamlDocument, locate, parseYaml } from './yaml-document.js';
import { valueOfYaml } from './yaml-value.js';

export interface ReadDocument {
  value: Json;
  /** Where a JSON Pointer lies in the text, or else the nearest of its ancestors that does. Large JSON gives none. */
  locate: (pointer: string) => Position | undefined;
}

/** JSON is quick to read, so a document that is more than one workflow may be as large as `jsonLimit` in that form. */
export type DocumentLimits = Limits & { jsonLimit?: SizeLimit };

/** Reads JSON or YAML. Throws a `UserError` that names the line and column. */
export function readDocument(saved: string, limits: DocumentLimits): ReadDocument {
  const { irBytes, jsonLimit = 'irBytes' } = limits;
  const bytes = Buffer.byteLength(saved);
  if (bytes > limits[jsonLimit]) {
    throw new UserError('LIMIT_EXCEEDED', `The document ${describeSize(limits, jsonLimit)}.`);
  }
  const text = saved.replace(/^\uFEFF/, '');
  const json = readFaultlessJson(text, limits);
  if (json === undefined && bytes > irBytes) {
    const message = `The document is not faultless JSON, and as YAML it ${describeSize(limits, 'irBytes')}.`;
    throw new UserError('LIMIT_EXCEEDED', message);
  }
  if (json !== undefined)
    return { value: json, locate: bytes > irBytes ? () => undefined : locatorOfJson(text, limits) };
  const yaml = parseYaml(text, limits);
  return { value: valueOfYaml(yaml, limits), locate: (pointer) => locate(yaml, pointer) };
}

/** Finding a line means reading the text as YAML. That is slow, and its limits are no fault of the JSON's. */
function locatorOfJson(text: string, limits: Limits): ReadDocument['locate'] {
  let yaml: YamlDocument | null | undefined;
  return (pointer) => {
    try {
      if (yaml === undefined) yaml = parseYaml(text, limits);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      yaml = null;
    }
    return yaml ? locate(yaml, pointer) : undefined;
  };
}

/** JSON is also YAML, but this is far quicker. Whatever it declines, the YAML parser reads or explains. */
function readFaultlessJson(text: string, limits: Limits): Json | undefined {
  if (isDeeperThan(text, limits.jsonDepth)) return undefined;
  let value: Json;
  try {
    value = JSON.parse(text) as Json;
  } catch {
    return undefined;
  }
  return hasOnlySafeNumbers(value) && findRepeatedKey(text) === undefined ? value : undefined;
}

function hasOnlySafeNumbers(value: Json): boolean {
  if (typeof value === 'number') return isSafeNumber(value);
  return typeof value !== 'object' || value === null || Object.values(value).every(hasOnlySafeNumbers);
}
