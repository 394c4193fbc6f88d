import { type JsonObject, isObject } from '../api/json.js';

export const printIr = (ir: JsonObject) => `${JSON.stringify(ir, null, 2)}\n`;

export function parseIr(text: string): { ir: JsonObject } | { problem: string } {
  try {
    const ir: unknown = JSON.parse(text, refuseRounded);
    return isObject(ir) ? { ir } : { problem: 'A workflow is an object, between { and }.' };
  } catch (cause) {
    return { problem: (cause as Error).message };
  }
}

/** Such a number is no longer the one that was typed, and one past the range of a double would be sent as null. */
function refuseRounded(key: string, value: unknown): unknown {
  if (typeof value !== 'number' || Math.abs(value) <= Number.MAX_SAFE_INTEGER) return value;
  throw new RangeError(`The number at "${key}" is too large to hold exactly. Put it in quotes.`);
}
