import { StepError } from '../../base/errors.js';
import { describeExcess } from '../../base/json-size.js';
import type { Json } from '../../base/json.js';
import type { Limits } from '../../base/limits.js';

/** A value as text: null is nothing, and objects and lists are JSON. */
export function print(value: Json, limits: Limits): string {
  if (value === null) return '';
  if (typeof value !== 'object') return String(value);
  const excess = describeExcess(value, limits);
  if (excess) throw tooLarge(`A value to print ${excess}.`);
  return JSON.stringify(value);
}

export function checkBytes(bytes: number, subject: string, { valueBytes }: Limits): void {
  if (bytes > valueBytes)
    throw tooLarge(`${subject} is larger than the limit of ${valueBytes} bytes (WEFT_LIMIT_VALUE_BYTES).`);
}

export function checkTextLength(length: number, limits: Limits): void {
  checkBytes(length, 'The text', limits);
}

function tooLarge(message: string): StepError {
  return new StepError('LIMIT_EXCEEDED', message, { hint: 'Use only the part of the data that the step needs.' });
}

/** In code points, as JSON Schema and JSONPath count. */
export function countCharacters(text: string): number {
  if (!/[\ud800-\udbff]/.test(text)) return text.length;
  let count = 0;
  for (let index = 0; index < text.length; count++) index += (text.codePointAt(index) ?? 0) > 0xffff ? 2 : 1;
  return count;
}

/** Only the full-width forms of ASCII: all of NFKC would also turn 5² into 52. */
export function toHalfWidth(text: string): string {
  return text.replace(/[！-～]/g, (character) => character.normalize('NFKC'));
}
