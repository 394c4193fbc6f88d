/** How values are written into a request, by tools and connections alike. */
import { type Json, type JsonObject, isJsonObject } from '../../base/json.js';

export type Pair = [name: string, value: string];

/** How a list or an object becomes pairs. */
export const STYLES = ['COMMAS', 'SPACES', 'PIPES', 'SPREAD', 'BRACKETS', 'JSON'] as const;
export const FORM = /^application\/x-www-form-urlencoded/i;
const SEPARATORS = { COMMAS: ',', SPACES: ' ', PIPES: '|' };

export function textOf(value: Json): string {
  return typeof value === 'string' ? value.toWellFormed() : JSON.stringify(value);
}

/** Null is left out. Without a style a list repeats its name, and an object is its JSON text. */
export function pairsOf(name: string, value: Json, style?: (typeof STYLES)[number]): Pair[] {
  if (value === null) return [];
  if (style === 'JSON') return [[name, JSON.stringify(value)]];
  if (typeof value !== 'object') return [[name, textOf(value)]];
  if (style === 'BRACKETS')
    return Object.entries(value).flatMap(([key, part]) => pairsOf(`${name}[${key}]`, part, style));
  if (style === 'SPREAD' && isJsonObject(value)) return allPairs(value);

  const given = (items: Json[]) => items.filter((item) => item !== null).map(textOf);
  if (!style || style === 'SPREAD') return given([value].flat()).map((item) => [name, item]);
  const items = Array.isArray(value)
    ? value
    : Object.entries(value)
        .filter(([, part]) => part !== null)
        .flat();
  return items.length === 0 ? [] : [[name, given(items).join(SEPARATORS[style])]];
}

export function allPairs(object: JsonObject): Pair[] {
  return Object.entries(object).flatMap(([name, value]) => pairsOf(name, value));
}

export function encodePairs(pairs: Pair[]): string {
  const encode = (text: string) => encodeURIComponent(text.toWellFormed());
  return pairs.map(([name, value]) => `${encode(name)}=${encode(value)}`).join('&');
}

/** Undefined for a form that is not an object. */
export function encodeBody(content: Json, contentType: string): string | undefined {
  // Not JSON Lines, whose text is already what the server wants.
  if (/[/+]json\s*(;|$)/i.test(contentType)) return JSON.stringify(content);
  if (!FORM.test(contentType)) return textOf(content);
  if (!isJsonObject(content)) return undefined;
  // Servers that take an object within a form expect it as `address[city]`.
  const styleOf = (value: Json) => ([value].flat().some(isJsonObject) ? 'BRACKETS' : undefined);
  return encodePairs(Object.entries(content).flatMap(([name, value]) => pairsOf(name, value, styleOf(value))));
}
