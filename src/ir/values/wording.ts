import { measureJson } from '../../base/json-size.js';
import type { Json } from '../../base/json.js';

const SHOWN_CHARACTERS = 80;
const SHOWN_BYTES = 2000;

export function shorten(text: string): string {
  return text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS).toWellFormed()}…` : text;
}

/** A value as a message shows it: short, whatever its size. */
export function show(value: Json): string {
  if (typeof value === 'string') return JSON.stringify(shorten(value));
  const { bytes, depth } = measureJson(value);
  return bytes > SHOWN_BYTES || depth === Infinity ? kindOf(value) : shorten(JSON.stringify(value));
}

/** What a message says of a value that it may not show. */
export function kindOf(value: Json): string {
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'a list';
  if (typeof value === 'string') return 'text';
  return typeof value === 'object' ? 'an object' : `a ${typeof value}`;
}

/** Such as `low, medium or high`. */
export function listChoices(choices: readonly Json[]): string {
  const words = choices
    .slice(0, 20)
    .map((choice) => (choice && typeof choice === 'string' ? shorten(choice) : show(choice)));
  if (choices.length > words.length) words.push(`${choices.length - words.length} others`);
  return words.length > 1 ? `${words.slice(0, -1).join(', ')} or ${words.at(-1)}` : (words[0] ?? 'nothing');
}

export function nameOfPart(whole: string, key: string | number): string {
  return typeof key === 'number' ? `${whole}[${key}]` : `${whole}.${shorten(key)}`;
}
