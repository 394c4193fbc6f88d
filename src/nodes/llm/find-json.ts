import type { Json } from '../../base/json.js';
import { parseJson } from '../../base/parse-json.js';

const MOST_CANDIDATES = 20;
/** Brackets that open JSON, as those of ordinary prose do not. */
const OPENING = /\{\s*["}]|\[\s*["[{]|\[[^[\]{}]*\]/g;
const STRUCTURE = /\\.|["[\]{}]/gs;

/**
 * The JSON values in a reply, the likeliest to be its answer first: fenced before unfenced, and later before earlier.
 * A part of a broken or unfinished value is never one of them.
 */
export function findJson(reply: string): Json[] {
  const whole = parsed(reply.trim().replace(/^```(?:json)?|```$/gi, ''));
  if (whole.length > 0) return whole;

  const fenced: string[] = [];
  const bare: string[] = [];
  for (let from = 0; ;) {
    OPENING.lastIndex = from;
    const start = OPENING.exec(reply)?.index;
    const end = start === undefined ? undefined : endOfValue(reply, start);
    if (end === undefined) break;
    const lead = reply.slice(from, start).trimEnd().slice(-7);
    (/```(?:json)?$/i.test(lead) ? fenced : bare).push(reply.slice(start, end));
    from = end;
  }
  return [...bare, ...fenced].slice(-MOST_CANDIDATES).toReversed().flatMap(parsed);
}

function endOfValue(text: string, start: number): number | undefined {
  let depth = 0;
  let inString = false;
  STRUCTURE.lastIndex = start;
  for (let found = STRUCTURE.exec(text); found; found = STRUCTURE.exec(text)) {
    const [token] = found;
    if (token === '"') inString = !inString;
    else if (!inString && (token === '{' || token === '[')) depth++;
    else if (!inString && token.length === 1 && --depth === 0) return found.index + 1;
  }
  return undefined;
}

/** The value alone in a list, or an empty list. */
export function parsed(text: string): Json[] {
  try {
    return [parseJson(text)];
  } catch {
    return [];
  }
}
