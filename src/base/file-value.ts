import { isJsonObject } from './json.js';

/** How a workflow holds a file. It is only a reference: holding one gives no right to the contents. */
export type FileValue = { id: string; name: string; mediaType: string; size: number };

export function isFileId(id: unknown): id is string {
  return typeof id === 'string' && /^file_[0-9a-f]{32}$/.test(id);
}

/** The ids of the files anywhere in a value. */
export function fileIdsIn(value: unknown, found = new Set<string>()): Set<string> {
  if (isFileValue(value)) found.add(value.id);
  else if (typeof value === 'object' && value !== null) for (const part of Object.values(value)) fileIdsIn(part, found);
  return found;
}

export function isFileValue(value: unknown): value is FileValue {
  return isJsonObject(value) && isFileId(value.id) && typeof value.mediaType === 'string';
}
