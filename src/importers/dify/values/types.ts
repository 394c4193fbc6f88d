import { type Json, own } from '../../../base/json.js';
import type { Field, FieldType } from '../../../ir/field.js';
import { FieldMismatch, coerce } from '../../../ir/values/coerce.js';
import { show } from '../../../ir/values/wording.js';
import { Untranslatable, requireShallow } from '../shapes.js';
import type { Variable } from '../step.js';

export const ANY: Field = { type: 'any' };
export const TEXT: Field = { type: 'string' };
export const NUMBER: Field = { type: 'number' };
export const OBJECT: Field = { type: 'object' };
export const LIST: Field = { type: 'array' };
export const FILES: Field = { type: 'array', items: { type: 'file' } };

const TYPES: Record<string, FieldType> = {
  string: 'string',
  secret: 'string',
  select: 'string',
  'text-input': 'string',
  paragraph: 'string',
  number: 'number',
  integer: 'number',
  float: 'number',
  boolean: 'boolean',
  bool: 'boolean',
  checkbox: 'boolean',
  object: 'object',
  json_object: 'object',
  array: 'array',
  file: 'file',
};
const ZEROS: Partial<Record<FieldType, Json>> = { string: '', number: 0, boolean: false, object: {}, array: [] };
const FILE_KEYS: Record<string, [string, Field]> = {
  name: ['name', TEXT],
  filename: ['name', TEXT],
  mime_type: ['mediaType', TEXT],
  size: ['size', NUMBER],
};

/** The field for one of Dify's types, such as `array[string]`, or for a control of its start form. */
export function fieldOf(type: string): Field {
  if (type === 'file-list') return FILES;
  const itemType = /^array\[(.*)\]$/.exec(type)?.[1];
  if (itemType === undefined) return { type: own(TYPES, type) ?? 'any' };
  return listOf({ type: own(TYPES, itemType) ?? 'any' });
}

export function listOf(items: Field): Field {
  return items.type === 'any' ? LIST : { type: 'array', items };
}

/** A field's type without its rules. */
export function bareType({ type, items }: Field): Field {
  return items ? listOf(bareType(items)) : { type };
}

export function holdsFiles({ type, items }: Field): boolean {
  return type === 'file' || items?.type === 'file';
}

export function zeroOf({ type }: Field): Json {
  return ZEROS[type] ?? null;
}

/** Dify's forms keep numbers, lists and objects as text, and as no text if they were not filled in. */
export function constantFor(field: Field, value: Json): Json {
  try {
    return value === '' || value === null ? zeroOf(field) : requireShallow(coerce(value, field, 'value'));
  } catch (error) {
    if (error instanceof FieldMismatch) throw new Untranslatable(`${show(value)} is not ${error.expected}`);
    throw error;
  }
}

/** What Weft calls an attribute of a file. */
export function fileKeyOf(attribute: string): [string, Field] {
  const key = own(FILE_KEYS, attribute);
  if (!key)
    throw new Untranslatable(`it reads ${show(attribute)} of a file, and Weft's have a name, a media type and a size`);
  return key;
}

export function memberOf({ keys, type }: Variable, key: string): Variable {
  if (!['file', 'object', 'any'].includes(type.type)) {
    throw new Untranslatable(`it reads ${show(key)} of a value that is no object`);
  }
  const [name, field] = type.type === 'file' ? fileKeyOf(key) : [key, own(type.properties ?? {}, key) ?? ANY];
  return { keys: [...keys, name], type: field };
}
