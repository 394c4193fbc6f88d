/**
 * Each value of a document's metadata is indexed as one more term of its chunks, called a label. A filter then costs
 * what a word costs, whereas row-level security would keep a JSON operator from using any index.
 */
import { hash } from 'node:crypto';
import { type Json, type JsonObject, isJsonObject } from '../../../base/json.js';

const MOST_METADATA_VALUES = 100;
const LARGEST_METADATA_BYTES = 16_384;
const MOST_FILTER_VALUES = 1000;

/** A list has a label for each of its items. A nested object has none: it is only kept. */
export function labelsByKey(object: JsonObject): string[][] {
  return Object.entries(object).map(([key, value]) =>
    [value]
      .flat()
      .filter(isScalar)
      .map((scalar) => labelOf(key, scalar)),
  );
}

/** What is wrong with this metadata, as the rest of a sentence. */
export function describeBadMetadata(metadata: Json): string | undefined {
  if (!isJsonObject(metadata)) return 'must be an object';
  if (Buffer.byteLength(JSON.stringify(metadata)) > LARGEST_METADATA_BYTES) {
    return `is larger than ${LARGEST_METADATA_BYTES} bytes`;
  }
  const values = Object.values(metadata).flat();
  return values.length > MOST_METADATA_VALUES ? `has more than ${MOST_METADATA_VALUES} values` : undefined;
}

/** What is wrong with this filter, as the rest of a sentence. */
export function describeBadFilter(filter: Json): string | undefined {
  if (filter === null) return undefined;
  if (!isJsonObject(filter)) return 'must be an object';
  const values = Object.values(filter).flat();
  if (values.length > MOST_FILTER_VALUES) return `has more than ${MOST_FILTER_VALUES} values`;
  return values.every(isScalar) ? undefined : 'may hold only text, numbers, booleans, null and lists of those';
}

function isScalar(value: Json): boolean {
  return value === null || typeof value !== 'object';
}

/** No word begins with a space. The digest makes any value storable, and short. */
function labelOf(key: string, value: Json): string {
  return ` ${hash('sha256', JSON.stringify([key, value]), 'base64').slice(0, 24)}`;
}
