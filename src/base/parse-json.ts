import type { Json } from './json.js';

/** Fifteen digits without an exponent always fit a double. */
const MAY_BE_ROUNDED = /\d[\d.]{15}|\d[eE][+-]?\d/;
const ESCAPE_QUOTE_OR_NUMBER = /\\.|"|-?\d[\d.eE+-]*/g;

/** Past 2^53 a double skips integers, so such a number may already be another than the one that was meant. */
export function isSafeNumber(number: number): boolean {
  return Math.abs(number) <= Number.MAX_SAFE_INTEGER;
}

/** Like `JSON.parse`, but a number that does not `fit`, by default one past 2^53, stays as the text of its digits. */
export function parseJson(text: string, fits = (digits: string) => isSafeNumber(Number(digits))): Json {
  const value = JSON.parse(text) as Json;
  if (!MAY_BE_ROUNDED.test(text)) return value;

  let inString = false;
  const quoted = text.replace(ESCAPE_QUOTE_OR_NUMBER, (token) => {
    if (token === '"') inString = !inString;
    else if (!inString && !fits(token)) return `"${token}"`;
    return token;
  });
  return quoted.length === text.length ? value : (JSON.parse(quoted) as Json);
}
