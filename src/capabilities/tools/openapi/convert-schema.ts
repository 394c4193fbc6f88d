import { type Json, type JsonObject, isJsonObject, listOf, mapValues, objectOf } from '../../../base/json.js';
import { follow, lookUp, unsupported } from './document.js';

const words = (text: string) => new Set(text.split(/\s+/));
const HOLDS_ONE = words('items additionalProperties unevaluatedProperties not contains propertyNames if then else');
const HOLDS_LIST = words('allOf anyOf oneOf prefixItems');
const HOLDS_MAP = words('properties patternProperties dependentSchemas');
const PLAIN = words(`title description default deprecated type enum const format pattern required dependentRequired
  minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength minItems maxItems uniqueItems
  minProperties maxProperties`);
const DEEPEST = 200;
/** More than fit into a schema of the largest size. */
const MOST_PARTS = 50_000;

export interface Converter {
  convert(schema: Json | undefined): Json;
  /** Adds the definitions that the converted parts refer to. */
  finish(schema: JsonObject): JsonObject;
}

/**
 * Turns OpenAPI's schemas into one JSON Schema, without the properties that carry the `hidden` mark. A reference is
 * converted once and shared, so a schema that would be huge as text costs little until it is measured. One that leads
 * back to itself goes to `$defs`.
 */
export function createConverter(document: JsonObject, hidden: 'readOnly' | 'writeOnly'): Converter {
  const converted = new Map<string, Json | undefined>();
  const circular = new Map<string, string>();
  let parts = 0;

  function inline(ref: string, depth: number): Json {
    if (!converted.has(ref)) {
      follow(document, { $ref: ref });
      converted.set(ref, undefined).set(ref, convert(lookUp(document, ref), depth));
    }
    const done = converted.get(ref);
    if (done !== undefined) return done;
    const name = circular.get(ref) ?? `${ref.split('/').at(-1)?.replace(/\W/g, '_')}_${circular.size + 1}`;
    circular.set(ref, name);
    return { $ref: `#/$defs/${name}` };
  }

  function hiddenIn(schema: JsonObject): string[] {
    return [schema, ...listOf(schema.allOf).map((member) => follow(document, member))]
      .flatMap(({ properties }) => Object.entries(objectOf(properties)))
      .filter(([, property]) => objectOf(property)[hidden] === true || follow(document, property)[hidden] === true)
      .map(([name]) => name);
  }

  function convert(source: Json | undefined, depth: number, hiddenAround: string[] = []): Json {
    if (!isJsonObject(source)) return source === false ? false : {};
    if (depth > DEEPEST || ++parts > MOST_PARTS) throw unsupported('Its schema expands too far.', 'LIMIT_EXCEEDED');
    const left = new Set([...hiddenAround, ...hiddenIn(source)]);
    const part = (child: Json) => convert(child, depth + 1);

    const entries = Object.entries(source).flatMap(([key, value]): [string, Json][] => {
      if (key === 'required') return [[key, listOf(value).filter((name) => !left.has(name as string))]];
      if (key === 'allOf') return [[key, listOf(value).map((member) => convert(member, depth + 1, [...left]))]];
      // With a discriminator, alternatives may overlap.
      if (key === 'oneOf' && source.discriminator && !source.anyOf) return [['anyOf', listOf(value).map(part)]];
      if (HOLDS_ONE.has(key)) return [[key, part(value)]];
      if (HOLDS_LIST.has(key)) return [[key, listOf(value).map(part)]];
      if (!HOLDS_MAP.has(key)) return PLAIN.has(key) ? [[key, value]] : [];
      const shown = Object.entries(objectOf(value)).filter(([name]) => key !== 'properties' || !left.has(name));
      return [[key, mapValues(Object.fromEntries(shown), part)]];
    });
    const schema = withNumericBounds(Object.fromEntries(entries));
    const whole = typeof source.$ref === 'string' ? combine(inline(source.$ref, depth + 1), schema) : schema;
    return source.nullable === true ? orNull(objectOf(whole)) : whole;
  }

  return {
    convert: (schema) => convert(schema, 0),
    finish(schema) {
      const definitions = [...circular].map(([ref, name]) => [name, converted.get(ref) ?? {}] as const);
      return definitions.length === 0 ? schema : { ...schema, $defs: Object.fromEntries(definitions) };
    },
  };
}

function combine(target: Json, beside: JsonObject): Json {
  const keys = Object.keys(beside);
  if (keys.length === 0) return target;
  if (keys.every((key) => /^(title|description|default|deprecated)$/.test(key)))
    return { ...objectOf(target), ...beside };
  return { ...beside, allOf: [target, ...listOf(beside.allOf)] };
}

/** In 3.0, `exclusiveMinimum` is a flag on `minimum`. */
function withNumericBounds(schema: JsonObject): JsonObject {
  const flags = new Map([
    ['minimum', 'exclusiveMinimum'],
    ['maximum', 'exclusiveMaximum'],
  ]);
  const entries = Object.entries(schema).flatMap(([key, value]): [string, Json][] => {
    if (key.startsWith('exclusive') && typeof value === 'boolean') return [];
    const flag = flags.get(key);
    return [[flag && schema[flag] === true ? flag : key, value]];
  });
  return Object.fromEntries(entries);
}

function orNull(schema: JsonObject): Json {
  const composed = ['allOf', 'anyOf', 'oneOf', '$ref'].some((key) => key in schema);
  if (composed || schema.type === undefined) return { anyOf: [schema, { type: 'null' }] };
  const type = [...new Set([schema.type, 'null'].flat())];
  return { ...schema, type, ...(schema.enum !== undefined && { enum: [...new Set([...listOf(schema.enum), null])] }) };
}
