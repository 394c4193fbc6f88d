// A draft may hold anything anywhere. These read what is of the expected kind, and take all else for nothing.
import { type Json, type JsonObject, isObject } from '../api/json.js';

export const objectIn = (value: Json | undefined): JsonObject => (isObject(value) ? value : {});
export const listIn = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);
export const textIn = (value: Json | undefined): string | undefined => (typeof value === 'string' ? value : undefined);
export const textsIn = (value: Json | undefined): string[] => [value].flat().filter((item) => typeof item === 'string');

/** Undefined unless the text spells a number that JSON holds exactly enough. "1." does, since it is on its way to one. */
export function numberIn(text: string): number | undefined {
  const number = /^\s*-?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?\s*$/i.test(text) ? Number(text) : NaN;
  return Math.abs(number) <= Number.MAX_SAFE_INTEGER ? number : undefined;
}
