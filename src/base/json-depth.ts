import type { Limits } from './limits.js';

/** Room for what wraps a value, such as a GraphQL request, so that the value's own check refuses it, with its path. */
const ENVELOPE_LEVELS = 32;

export function describeDepth({ jsonDepth }: Pick<Limits, 'jsonDepth'>): string {
  return `is nested deeper than the limit of ${jsonDepth} levels (WEFT_LIMIT_JSON_DEPTH)`;
}

/** Whether no value in the text could be accepted. Ask before parsing: 16 MB of brackets parse into a gigabyte. */
export function isFarTooDeep(json: string, { jsonDepth }: Pick<Limits, 'jsonDepth'>): boolean {
  return isDeeperThan(json, jsonDepth + ENVELOPE_LEVELS);
}

/** Reads only as far as the text may be JSON, since a parser stops there too. */
export function isDeeperThan(json: string, levels: number): boolean {
  const sign = /[^\s\d,:.+\-Eaeflnrstu]/g;
  let depth = 0;
  while (depth <= levels && sign.test(json)) {
    const found = json[sign.lastIndex - 1];
    if (found === '"') sign.lastIndex = endOfString(json, sign.lastIndex);
    else if (found === '[' || found === '{') depth++;
    else if (found === ']' || found === '}') depth--;
    else break;
  }
  return depth > levels;
}

function endOfString(json: string, start: number): number {
  for (let quote = json.indexOf('"', start); quote >= 0; quote = json.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (json[quote - backslashes - 1] === '\\') backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
  return json.length;
}
