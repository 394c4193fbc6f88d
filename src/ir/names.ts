import { z } from 'zod';
import { type JsonObject, isJsonObject } from '../base/json.js';
import { parseShape } from './shape.js';

const NOT_STORABLE = 'cannot hold a NUL character or half of a surrogate pair';

function isStorable(text: string): boolean {
  return !text.includes('\0') && text.isWellFormed();
}

/** An id or a name: any text in any script that a text column can keep. */
export const nameSchema = z.string().min(1).refine(isStorable, NOT_STORABLE);

export const fieldNameSchema = nameSchema.refine((name) => name !== 'sys', 'is reserved for what Weft provides');

/**
 * An object whose keys are the author's own. zod's records drop a `__proto__` key, so this checks each entry and gives
 * back the very object that it was given.
 */
export function keyedSchema<Entry = JsonObject[string]>(key?: z.ZodType<string>, entry?: z.ZodType<Entry>) {
  return z
    .unknown()
    .check(({ value, issues }) => {
      if (!isJsonObject(value)) {
        issues.push({ code: 'invalid_type', expected: 'object', input: value });
        return;
      }
      for (const [name, content] of Object.entries(value)) {
        for (const result of [key && parseShape(key, name), entry && parseShape(entry, content)]) {
          for (const issue of result?.error?.issues ?? []) {
            issues.push({ ...issue, input: content, path: [name, ...issue.path] } as z.core.$ZodRawIssue);
          }
        }
      }
    })
    .meta({ type: 'object' }) as z.ZodType<Record<string, Entry>>;
}
