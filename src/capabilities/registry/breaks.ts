import { isDeepStrictEqual } from 'node:util';
import { type Json, type JsonObject, listOf, objectOf, own } from '../../base/json.js';
import type { Signature } from './kind.js';

const REMARKS = new Set(['title', 'description', 'default', 'examples', 'deprecated', '$comment', '$schema', '$id']);
const STRUCTURE = new Set(['type', 'enum', 'required', 'properties', 'items', 'additionalProperties']);
const LOWER_BOUNDS = new Set(['minimum', 'exclusiveMinimum', 'minLength', 'minItems', 'minProperties']);
const UPPER_BOUNDS = new Set(['maximum', 'exclusiveMaximum', 'maxLength', 'maxItems', 'maxProperties']);

/**
 * How a new signature could break a workflow that was checked against the old one, as a clause, or undefined if it
 * cannot. What cannot be shown to be safe counts as a break.
 */
export function findBreak(before: Signature, after: Signature): string | undefined {
  if (before.type !== after.type) return `its type is ${after.type}`;
  return (
    inputBreak(objectOf(before.inputSchema), objectOf(after.inputSchema), 'input') ??
    outputBreak(objectOf(before.outputSchema), objectOf(after.outputSchema), 'output')
  );
}

/** Whatever was sent before must still be taken. */
function inputBreak(before: JsonObject, after: JsonObject, at: string): string | undefined {
  const added = listOf(after.required).find((name) => !listOf(before.required).includes(name));
  if (typeof added === 'string') return `\`${at}.${added}\` is required`;
  // Inputs are always sent as an object, whether or not a schema said so.
  if (!fitsWithin(at === 'input' ? { type: 'object', ...before } : before, after))
    return `\`${at}\` takes fewer values`;
  const tightened = Object.keys(after).find((keyword) => tightens(keyword, own(before, keyword), own(after, keyword)));
  if (tightened) return `\`${at}\` has a stricter \`${tightened}\``;

  const closed = after.additionalProperties === false;
  if (closed && before.additionalProperties !== false) return `\`${at}\` refuses keys that it does not list`;
  const properties = objectOf(after.properties);
  const gone = Object.keys(objectOf(before.properties)).find((name) => own(properties, name) === undefined);
  return closed && gone !== undefined ? `\`${at}.${gone}\` is refused` : partBreak(before, after, at, inputBreak);
}

/** Whatever was promised before must still be given. */
function outputBreak(before: JsonObject, after: JsonObject, at: string): string | undefined {
  const properties = objectOf(after.properties);
  const gone = Object.keys(objectOf(before.properties)).find((name) => own(properties, name) === undefined);
  if (gone !== undefined) return `\`${at}.${gone}\` is gone`;
  const optional = listOf(before.required).find((name) => !listOf(after.required).includes(name));
  if (typeof optional === 'string') return `\`${at}.${optional}\` may be missing`;
  if (!fitsWithin(after, before)) return `\`${at}\` may have other values`;
  const composed = ['$ref', '$defs', 'definitions', 'allOf', 'anyOf', 'oneOf'].find(
    (keyword) => before[keyword] !== undefined && !isDeepStrictEqual(before[keyword], after[keyword]),
  );
  return composed ? `\`${at}\` has another \`${composed}\`` : partBreak(before, after, at, outputBreak);
}

function partBreak(before: JsonObject, after: JsonObject, at: string, compare: typeof inputBreak): string | undefined {
  for (const [name, property] of Object.entries(objectOf(before.properties))) {
    const broken = compare(objectOf(property), objectOf(own(objectOf(after.properties), name)), `${at}.${name}`);
    if (broken) return broken;
  }
  if (before.items === undefined && after.items === undefined) return undefined;
  return compare(objectOf(before.items), objectOf(after.items), `${at}[]`);
}

/** By type and enum alone. */
function fitsWithin(inner: JsonObject, outer: JsonObject): boolean {
  const [types, allowed] = [inner, outer].map(({ type }) => (type === undefined ? undefined : [type].flat()));
  const isAllowed = (type: Json) => allowed?.includes(type) || (type === 'integer' && allowed?.includes('number'));
  const isListed = (value: Json) => listOf(outer.enum).some((other) => isDeepStrictEqual(other, value));
  const typeFits = !allowed || (types?.every(isAllowed) ?? false);
  return typeFits && (outer.enum === undefined || (inner.enum !== undefined && listOf(inner.enum).every(isListed)));
}

function tightens(keyword: string, before: Json | undefined, after: Json | undefined): boolean {
  if (REMARKS.has(keyword) || STRUCTURE.has(keyword) || keyword.startsWith('x-')) return false;
  if (typeof before === 'number' && typeof after === 'number') {
    if (LOWER_BOUNDS.has(keyword)) return after > before;
    if (UPPER_BOUNDS.has(keyword)) return after < before;
  }
  return !isDeepStrictEqual(before, after);
}
