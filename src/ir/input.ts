import { UserError } from '../base/errors.js';
import { describeExcess } from '../base/json-size.js';
import { type Json, type JsonObject, isJsonObject, mapValues, own } from '../base/json.js';
import type { Limits } from '../base/limits.js';
import { nearest } from '../base/nearest.js';
import { isSafeNumber } from '../base/parse-json.js';
import type { Field, Fields } from './field.js';
import { FieldMismatch, coerce, propertiesOf, typeNames } from './values/coerce.js';
import { exactNumber } from './values/numbers.js';
import { kindOf, listChoices, nameOfPart, shorten } from './values/wording.js';

/**
 * What a caller gave for a run's input or a form, coerced and with defaults. A field that is left out and has no default
 * stays out. `path` is where `given` lies in the operation's input.
 */
export function acceptFields(fields: Fields, given: Json, path: string, limits: Limits): JsonObject {
  const object = given ?? {};
  if (!isJsonObject(object)) {
    throw new UserError('INPUT_INVALID', `Expected an object with a key for each field, not ${kindOf(object)}.`, path);
  }
  checkSize(object, path, limits);
  for (const [name, value] of Object.entries(object)) {
    if (!Object.hasOwn(fields, name)) throw unknownKey(name, fields, path);
    const keys = findUnsafeNumber(value);
    if (keys) throw unsafeNumber(keys.reduce(nameOfPart, name), path);
  }

  const accepted = Object.fromEntries(
    Object.entries(fields).flatMap(([name, field]) => {
      const value = Object.hasOwn(object, name) ? own(object, name) : field.default;
      return value === undefined && !field.required ? [] : [[name, accept(value ?? null, field, name, path)] as const];
    }),
  );
  // JSON text shows its depth only once it is parsed, and defaults add to the size.
  checkSize(accepted, path, limits);
  return accepted;
}

function accept(value: Json, field: Field, name: string, path: string): Json {
  try {
    return coerce(value, field, name);
  } catch (error) {
    if (!(error instanceof FieldMismatch)) throw error;
    throw new UserError('INPUT_INVALID', error.message + adviceOn(error), `${path}.${error.field}`);
  }
}

/** To the person who typed it, 1,234 or $5 is a number. The first is another one in Berlin than in Boston. */
function adviceOn({ value, expected }: FieldMismatch): string {
  const wantsNumber = expected === typeNames.number || expected === typeNames.integer;
  if (!wantsNumber || typeof value !== 'string' || !/\d/.test(value) || exactNumber(value) !== undefined) return '';
  return ` Write it like ${expected === typeNames.number ? '1234.5' : '1234'}, with no unit and nothing between the thousands.`;
}

function checkSize(object: JsonObject, path: string, limits: Limits): void {
  const excess = describeExcess(object, limits);
  if (!excess) return;
  const [name] = Object.entries(object).find(([key, value]) => describeExcess({ [key]: value }, limits)) ?? [];
  if (name === undefined) throw new UserError('LIMIT_EXCEEDED', `The input ${excess}.`, path);
  throw new UserError('LIMIT_EXCEEDED', `\`${shorten(name)}\` ${excess}.`, nameOfPart(path, name));
}

function unknownKey(name: string, fields: Fields, path: string): UserError {
  const names = Object.keys(fields);
  const meant = nearest(name, names);
  const known = names.length === 0 ? 'There are none to set.' : `Use ${listChoices(names)}.`;
  const message = `\`${shorten(name)}\` is not a field that can be set. ${meant ? `Did you mean \`${meant}\`?` : known}`;
  return new UserError('INPUT_INVALID', message, nameOfPart(path, name));
}

/** Whatever parsed the request has rounded such a number already, so its true digits are gone. */
function findUnsafeNumber(value: Json): (string | number)[] | undefined {
  if (typeof value === 'number') return isSafeNumber(value) ? undefined : [];
  if (typeof value !== 'object' || value === null) return undefined;
  for (const [key, child] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    const keys = findUnsafeNumber(child);
    if (keys) return [key, ...keys];
  }
  return undefined;
}

function unsafeNumber(name: string, path: string): UserError {
  const message = `\`${name}\` is a number too large to hold exactly. Send it as text, to a field that allows text.`;
  return new UserError('INPUT_INVALID', message, `${path}.${name}`);
}

/** What `acceptFields` takes without converting it, as JSON Schema: for clients and generated forms. */
export function jsonSchemaOf(fields: Fields): JsonObject {
  return { type: 'object', ...schemaOfProperties(fields), additionalProperties: false };
}

function schemaOfProperties(fields: Fields): JsonObject {
  const required = Object.entries(fields).filter(([, field]) => field.required && (field.default ?? null) === null);
  return {
    properties: mapValues(fields, (field) => schemaOfField(field)),
    ...(required.length > 0 && { required: required.map(([name]) => name) }),
  };
}

function schemaOfField(field: Field): JsonObject {
  const { type, title, description, minimum, maximum, maxLength, items, sensitive } = field;
  const properties = propertiesOf(field);
  const keywords = {
    type: type === 'any' ? undefined : type === 'file' ? 'object' : type,
    title,
    description,
    enum: field.enum,
    default: sensitive ? undefined : field.default,
    minimum,
    maximum,
    [type === 'array' ? 'maxItems' : 'maxLength']: maxLength,
    items: items && schemaOfField(items),
    writeOnly: sensitive || undefined,
    ...(properties && schemaOfProperties(properties)),
  };
  return Object.fromEntries(Object.entries(keywords).filter(([, value]) => value !== undefined)) as JsonObject;
}
