import { describeDepth } from './json-depth.js';
import type { Json } from './json.js';
import { type Limits, settingOf } from './limits.js';

interface Size {
  /** Of the JSON text, not counting escapes. */
  bytes: number;
  depth: number;
}

/** Deeper than any limit that makes sense, and shallow enough for the call stack. */
const DEEPEST = 2000;
const WORTH_REMEMBERING_BYTES = 1024;

// A value that holds another twice doubles its text without doubling in memory. Remembering keeps that linear.
const sizes = new WeakMap<object, Size>();

export function measureJson(value: Json, level = 0): Size {
  if (typeof value === 'string') return { bytes: Buffer.byteLength(value) + 2, depth: 0 };
  if (typeof value !== 'object' || value === null) return { bytes: String(value).length, depth: 0 };
  if (level > DEEPEST) return { bytes: 0, depth: Infinity };
  const known = sizes.get(value);
  if (known) return known;

  const size = { bytes: 1, depth: 1 };
  if (!Array.isArray(value)) for (const key of Object.keys(value)) size.bytes += Buffer.byteLength(key) + 3;
  for (const child of Array.isArray(value) ? value : Object.values(value)) {
    const { bytes, depth } = measureJson(child, level + 1);
    size.bytes += bytes + 1;
    size.depth = Math.max(size.depth, depth + 1);
  }
  if (size.bytes > WORTH_REMEMBERING_BYTES) sizes.set(value, size);
  return size;
}

export type SizeLimit = 'valueBytes' | 'irBytes' | 'requestBytes' | 'casesBytes';

export function describeSize(limits: Limits, limit: SizeLimit): string {
  return `is larger than the limit of ${limits[limit]} bytes (${settingOf(limit)})`;
}

/** How the value passes a limit, as the end of a sentence about it, or undefined if it does not. */
export function describeExcess(value: Json, limits: Limits, limit: SizeLimit = 'valueBytes'): string | undefined {
  const { bytes, depth } = measureJson(value);
  if (depth > limits.jsonDepth) return describeDepth(limits);
  if (bytes > limits[limit]) return describeSize(limits, limit);
  return undefined;
}
