// Of the many ways to write one meaning, these functions give one.
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { type Json, type JsonObject, isJsonObject, mapValues, own } from '../../base/json.js';
import type { Part } from '../parsing/outline.js';
import { fingerprint } from './change.js';

/** Fills in the defaults that a schema applies, and takes out those that it only states, as `default` in its metadata. */
export function withDefaults(schema: z.core.$ZodType, written: Json | undefined): Json | undefined {
  const { def } = (schema as z.core.$ZodTypes)._zod;
  const content = written === undefined && 'defaultValue' in def ? (def.defaultValue as Json) : written;
  if (isDeepStrictEqual(content, z.globalRegistry.get(schema)?.default)) return undefined;
  if ('innerType' in def) return withDefaults(def.innerType, content);
  if (def.type === 'array' && Array.isArray(content)) {
    return content.map((item) => withDefaults(def.element, item) ?? null);
  }
  if (def.type !== 'object' || !isJsonObject(content)) return content;
  const known = mapValues(def.shape, (child, key) => withDefaults(child, own(content, key)));
  return defined({ ...content, ...known });
}

/** Leaves out the keys that say no more than `defaults` does, and the objects which that empties. */
export function withoutDefaults(object: JsonObject, defaults: JsonObject): JsonObject {
  return defined(
    mapValues(object, (value, key) => {
      const implied = own(defaults, key);
      if (!isJsonObject(value) || !isJsonObject(implied)) return value === implied ? undefined : value;
      return unlessEmpty(withoutDefaults(value, implied));
    }),
  );
}

export function settleField(field: Json): Json {
  if (!isJsonObject(field)) return field;
  const { enum: choices, items, properties, input } = field;
  return defined({
    ...withoutDefaults(field, { required: false, sensitive: false, reducer: 'replace' }),
    // Whether it is an input depends on more than this key, and is compared with the rest of what callers see.
    input: typeof input === 'boolean' ? undefined : input,
    enum: choices && asSet(choices),
    items: items && settleField(items),
    properties: isJsonObject(properties) ? mapValues(properties, settleField) : properties,
  });
}

/** Undefined for a part that might as well be left out. An empty output is not one: it withholds the state. */
export function settlePart(part: Part, content: Json, givesOutput: boolean): Json | undefined {
  switch (part.part) {
    case 'targets':
      return asSet([content].flat());
    case 'fieldNames':
      return unlessEmpty(asSet(content));
    case 'assignments':
      return unlessEmpty(content);
    case 'mapping': {
      const settled = part.unordered && isJsonObject(content) ? mapValues(content, asSet) : content;
      return givesOutput ? settled : unlessEmpty(settled);
    }
    case 'value':
      return part.unordered ? asSet(content) : content;
    case 'form':
      return isJsonObject(content) ? mapValues(content, settleField) : content;
    case 'body':
      return isJsonObject(content) ? unlessEmpty(withoutGraph(content)) : content;
    default:
      return content;
  }
}

/** What a document or a body has besides its graph. A key of the wrong type stays, since no graph was read from it. */
export function withoutGraph({ stateSchema, nodes, edges, ...rest }: JsonObject): JsonObject {
  return defined({
    ...rest,
    stateSchema: isJsonObject(stateSchema) ? undefined : stateSchema,
    nodes: Array.isArray(nodes) ? undefined : nodes,
    edges: Array.isArray(edges) ? undefined : edges,
  });
}

export function asSet(list: Json): Json {
  if (!Array.isArray(list)) return list;
  const items = new Map(list.map((item) => [fingerprint(item), item]));
  return [...items].toSorted(([a], [b]) => (a < b ? -1 : 1)).map(([, item]) => item);
}

export function defined(object: Record<string, Json | undefined>): JsonObject {
  return Object.fromEntries(Object.entries(object).filter(([, value]) => value !== undefined)) as JsonObject;
}

function unlessEmpty(value: Json): Json | undefined {
  return typeof value === 'object' && value !== null && Object.keys(value).length === 0 ? undefined : value;
}
