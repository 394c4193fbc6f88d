import { type Json, isObject, own, withKey } from '../api/json.js';
import { type Field, isFile } from './field.js';

/**
 * Adds what a required field shows without being touched: its default, an unticked box, an empty list. It gives the
 * same value if nothing is missing.
 */
export function completed(field: Field, given: Json | undefined): Json | undefined {
  const value = given == null && field.required ? (field.default ?? blankOf(field) ?? given) : given;
  if (field.kind === 'list' && Array.isArray(value)) {
    const items = value.map((item) => completed(field.items, item) ?? null);
    return items.every((item, index) => item === value[index]) ? value : items;
  }
  if (field.kind !== 'object' || !isObject(value)) return value;
  return field.properties.reduce((object, [name, property]) => {
    const part = completed(property, own(object, name));
    return part === own(object, name) ? object : withKey(object, name, part);
  }, value);
}

function blankOf({ kind }: Field): Json | undefined {
  return kind === 'boolean' ? false : kind === 'list' ? [] : kind === 'object' ? {} : undefined;
}

/** The part of a value that the form can show, so that nothing unseen is sent after a schema has changed. */
export function fitted(field: Field, value: Json | undefined, leaveOut?: 'sensitive'): Json | undefined {
  if (leaveOut && field.sensitive) return undefined;
  if (value == null) return value;
  switch (field.kind) {
    case 'object':
      if (!isObject(value)) return undefined;
      return Object.fromEntries(
        field.properties.flatMap(([name, property]) => {
          const part = fitted(property, own(value, name), leaveOut);
          return part === undefined ? [] : [[name, part]];
        }),
      );
    case 'list':
      if (!Array.isArray(value) || (leaveOut && field.items.sensitive)) return undefined;
      return value.map((item) => fitted(field.items, item, leaveOut) ?? null);
    case 'choice':
      return field.choices.find((choice) => JSON.stringify(choice) === JSON.stringify(value));
    case 'file':
      return isFile(value) ? value : undefined;
    case 'json':
      return value;
    default:
      return typeof value === (field.kind === 'text' ? 'string' : field.kind) ? value : undefined;
  }
}
