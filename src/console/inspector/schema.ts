// What a form needs to know of a JSON Schema.
import { type Json, type JsonObject, isObject, own } from '../api/json.js';
import { markOf, valueAt } from '../ir/nodes.js';
import { listIn, objectIn, textIn, textsIn } from './loose.js';

/** Follows a `$ref` within `root`. */
export function resolve(schema: Json | undefined, root: Json | undefined): JsonObject {
  const { $ref, ...rest } = objectIn(schema);
  return typeof $ref === 'string' ? { ...objectIn(valueAt(root, $ref.split('/').slice(1))), ...rest } : rest;
}

export const propertiesOf = (schema: Json | undefined) => objectIn(own(schema, 'properties'));
export const requiredOf = (schema: Json | undefined) => textsIn(own(schema, 'required'));

/** The keys that have this mark, each with its mark. */
export function keysMarked(schema: Json | undefined, part: string): [string, JsonObject][] {
  return Object.entries(propertiesOf(schema)).flatMap(([key, property]) => {
    const mark = markOf(property);
    return mark?.part === part ? [[key, mark]] : [];
  });
}

export function variantsOf(schema: JsonObject, root: Json | undefined): JsonObject[] {
  if (Array.isArray(schema.type)) return schema.type.map((type) => ({ ...schema, type }));
  return listIn(schema.anyOf ?? schema.oneOf).map((variant) => resolve(variant, root));
}

/** Every value that it allows, if it lists them. */
export function choicesOf(schema: JsonObject): Json[] | undefined {
  if (Array.isArray(schema.enum)) return schema.enum;
  if (schema.const !== undefined) return [schema.const];
  if (schema.type === 'null') return [null];
  const lists = listIn(schema.anyOf ?? schema.oneOf).map((variant) => choicesOf(objectIn(variant)));
  return lists.length > 0 && lists.every((list) => list !== undefined) ? lists.flat() : undefined;
}

export function hasType(value: Json, type: Json | undefined): boolean {
  if (type === 'array') return Array.isArray(value);
  if (type === 'object') return isObject(value);
  if (type === 'null') return value === null;
  return typeof type !== 'string' || typeof value === (type === 'integer' ? 'number' : type);
}

/** Whether a value is meant as this variant of a union, though it may not be valid yet. */
export function isMeantAs(value: Json, variant: JsonObject): boolean {
  const hasTags = Object.entries(propertiesOf(variant)).every(
    ([key, property]) => own(property, 'const') === undefined || own(property, 'const') === own(value, key),
  );
  return hasType(value, variant.type) && hasTags && (choicesOf(variant)?.includes(value) ?? true);
}

/** What a new item or variant starts as. `depth` ends a schema that refers to itself. */
export function blankOf(written: Json | undefined, root: Json | undefined, depth = 0): Json {
  const schema = resolve(written, root);
  const [variant] = variantsOf(schema, root);
  const part = textIn(markOf(schema)?.part);
  if (schema.default !== undefined) return schema.default;
  if (part === 'targets') return [];
  if (part === 'value' || depth > 8) return '';
  const choices = choicesOf(schema);
  if (choices) return choices[0] ?? null;
  if (variant) return blankOf(variant, root, depth + 1);
  switch (schema.type) {
    case 'object':
      return Object.fromEntries(
        requiredOf(schema).map((key) => [key, blankOf(own(schema.properties, key), root, depth + 1)]),
      );
    case 'array':
      return [];
    case 'boolean':
      return false;
    case 'number':
    case 'integer':
      return Math.max(Number(schema.minimum ?? 0), 0);
    default:
      return '';
  }
}
