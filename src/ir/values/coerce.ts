import { StepError } from '../../base/errors.js';
import { type Json, type JsonObject, isJsonObject, own } from '../../base/json.js';
import { isSafeNumber, parseJson } from '../../base/parse-json.js';
import type { Field, FieldType, Fields } from '../field.js';
import { deepEquals } from './compare.js';
import { exactNumber } from './numbers.js';
import { countCharacters, toHalfWidth } from './text.js';
import { listChoices, nameOfPart, show } from './wording.js';

export class FieldMismatch extends StepError {
  /** Masked where the field is sensitive, so that no message built from it can give it away. */
  readonly value: Json;

  constructor(
    /** Such as `items[2].amount`. */
    readonly field: string,
    value: Json,
    /** Completes "the field allows …". */
    readonly expected: string,
    sensitive: boolean,
  ) {
    const problem = value === null ? 'is required' : `cannot hold ${sensitive ? 'the value given' : show(value)}`;
    super('TYPE_MISMATCH', `\`${field}\` ${problem}: the field allows ${expected}.`, {
      hint: `Give it ${expected}, or change how the field is declared.`,
    });
    this.value = sensitive && value !== null ? '[sensitive]' : value;
  }
}

export const typeNames: Record<FieldType, string> = {
  string: 'text',
  number: 'a number',
  integer: 'an integer',
  boolean: 'true or false',
  object: 'an object',
  array: 'a list',
  file: 'a file',
  any: 'any value',
};

const fileProperties: Fields = {
  id: { type: 'string', required: true },
  name: { type: 'string', required: true },
  mediaType: { type: 'string', required: true },
  size: { type: 'integer', required: true, minimum: 0 },
};

/** Converts a value to its field's type where that loses nothing. What needs no change is returned as it is. */
export function coerce(value: Json, field: Field, name: string): Json {
  return fit(value, field, name, false);
}

function fit(given: Json, field: Field, name: string, inSensitive: boolean): Json {
  const mismatch = (expected: string) => new FieldMismatch(name, given, expected, inSensitive || holdsSensitive(field));
  if (given === null) {
    if (field.required) throw mismatch(describeField(field));
    return null;
  }
  let value = convert(given, field.type);
  if (value !== undefined && field.enum) value = choose(value, field.enum);
  if (value === undefined) throw mismatch(describeField(field) + precisionNote(given, field));
  const bound = brokenBound(value, field);
  if (bound) throw mismatch(bound);

  const sensitive = inSensitive || field.sensitive === true;
  if (Array.isArray(value)) return field.items ? fitItems(value, field.items, name, sensitive) : value;
  const properties = propertiesOf(field);
  return properties && isJsonObject(value) ? fitProperties(value, properties, name, sensitive) : value;
}

export function propertiesOf(field: Field): Fields | undefined {
  return field.type === 'file' ? fileProperties : field.properties;
}

export function describeField(field: Field): string {
  return field.enum ? listChoices(field.enum) : typeNames[field.type];
}

function convert(value: Json, type: FieldType): Json | undefined {
  switch (type) {
    case 'any':
      return value;
    case 'string':
      return typeof value === 'object' || (typeof value === 'number' && !isSafeNumber(value))
        ? undefined
        : String(value);
    case 'number':
    case 'integer': {
      const number = typeof value === 'string' ? exactNumber(value) : value;
      if (typeof number !== 'number' || !isSafeNumber(number)) return undefined;
      return type === 'number' || Number.isInteger(number) ? number : undefined;
    }
    case 'boolean':
      return choose(value, [true, false]);
    case 'array':
    case 'object':
    case 'file': {
      const parsed = typeof value === 'string' ? parseWhole(value) : value;
      return (type === 'array' ? Array.isArray(parsed) : isJsonObject(parsed)) ? parsed : undefined;
    }
  }
}

function parseWhole(text: string): Json | undefined {
  try {
    return parseJson(text.trim(), (digits) => exactNumber(digits) !== undefined);
  } catch {
    return undefined;
  }
}

/** The choice that equals the value, or else the only one that differs from it just in case, width or padding. */
function choose(value: Json, choices: Json[]): Json | undefined {
  if (choices.some((choice) => deepEquals(choice, value))) return value;
  if (typeof value === 'object') return undefined;
  const fold = (scalar: string | number | boolean) => toHalfWidth(String(scalar).trim()).toLowerCase();
  const folded = fold(value);
  const alike = choices.filter((choice) => typeof choice !== 'object' && fold(choice) === folded);
  return alike.length === 1 ? alike[0] : undefined;
}

function precisionNote(given: Json, { type, enum: choices }: Field): string {
  const numeric =
    typeof given === 'number' ? !isSafeNumber(given) : typeof given === 'string' && /^\s*-?[\d.]{16}/.test(given);
  return numeric && !choices && (type === 'number' || type === 'integer') ? ' short enough to hold exactly' : '';
}

function brokenBound(value: Json, { type, minimum, maximum, maxLength = Infinity }: Field): string | undefined {
  if (typeof value === 'number' && (value < (minimum ?? -Infinity) || value > (maximum ?? Infinity))) {
    const noun = type === 'integer' ? 'an integer' : 'a number';
    if (minimum !== undefined && maximum !== undefined) return `${noun} from ${minimum} to ${maximum}`;
    return minimum === undefined ? `${noun} of at most ${maximum}` : `${noun} of at least ${minimum}`;
  }
  if (typeof value === 'string' && value.length > maxLength && countCharacters(value) > maxLength) {
    return `text of at most ${maxLength} characters`;
  }
  return Array.isArray(value) && value.length > maxLength ? `a list of at most ${maxLength} items` : undefined;
}

function fitItems(list: Json[], items: Field, name: string, sensitive: boolean): Json[] {
  const fitted = list.map((item, index) => fit(item, items, nameOfPart(name, index), sensitive));
  return fitted.every((item, index) => item === list[index]) ? list : fitted;
}

/** Keys that are not declared are kept, and a missing one takes its default. */
function fitProperties(object: JsonObject, properties: Fields, name: string, sensitive: boolean): JsonObject {
  const changes = Object.entries(properties).flatMap(([key, property]) => {
    const given = own(object, key);
    const fitted = fit(
      given === undefined ? (property.default ?? null) : given,
      property,
      nameOfPart(name, key),
      sensitive,
    );
    return fitted === (given ?? null) ? [] : [[key, fitted] as const];
  });
  return changes.length === 0 ? object : { ...object, ...Object.fromEntries(changes) };
}

function holdsSensitive({ sensitive, items, properties = {} }: Field): boolean {
  return (
    sensitive === true ||
    (items !== undefined && holdsSensitive(items)) ||
    Object.values(properties).some(holdsSensitive)
  );
}
