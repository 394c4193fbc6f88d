import type { Json } from '../../base/json.js';
import type { Place } from '../findings.js';

/** One difference in meaning. Its place is in the later document or, for what was removed, in the earlier one. */
export interface Change extends Place {
  before?: Json;
  after?: Json;
  summary: string;
  /** The part of a semantic version that it raises. A change that breaks callers is `major`, and no other is. */
  level: 'major' | 'minor' | 'patch';
}

/** The same text for equal values, whatever the order of their keys. */
export function fingerprint(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(fingerprint).join()}]`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const members = Object.entries(value).map(([key, member]) => `${JSON.stringify(key)}:${fingerprint(member)}`);
  return `{${members.toSorted().join()}}`;
}

/** Such as `a, b and c`. */
export function listAll(words: readonly string[], most = 5): string {
  const shown = words.length > most ? [...words.slice(0, most), `${words.length - most} more`] : words;
  return shown.length > 1 ? `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}` : (shown[0] ?? '');
}
