import { unzipSync, zipSync } from 'fflate';
import { StepError } from '../../../base/errors.js';
import { type Document, damaged } from './document.js';

export type Parts = Record<string, Uint8Array>;

/** Parsed XML takes several times its size. */
const MEMORY_PER_BYTE = 4;

/**
 * An Office document is a zip archive, and its parsers would inflate it without end. `parse` gets only the
 * XML parts, already inflated, each to no more than the size that it declares.
 */
export async function parseOffice<T>(
  { bytes, limits }: Document,
  format: string,
  parse: (parts: Parts) => Promise<T>,
): Promise<T> {
  const limit = Math.floor(limits.documentMemoryBytes / MEMORY_PER_BYTE);
  let total = 0;
  try {
    const parts = unzipSync(bytes, {
      filter({ name, size, originalSize }) {
        if (!/\.(xml|rels)$/i.test(name)) return false;
        total += Math.max(size, originalSize);
        if (total <= limit) return true;
        throw new StepError(
          'LIMIT_EXCEEDED',
          `The file unpacks to more than the limit of ${limit} bytes, a quarter of WEFT_LIMIT_DOCUMENT_MEMORY_BYTES.`,
          {
            hint: 'Split it into smaller files.',
          },
        );
      },
    });
    return await parse(parts);
  } catch (error) {
    throw error instanceof StepError ? error : damaged(format);
  }
}

export function archiveOf(parts: Parts): Buffer {
  return Buffer.from(zipSync(parts, { level: 0 }).buffer);
}
