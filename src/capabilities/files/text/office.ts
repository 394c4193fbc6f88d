import { unzipSync, zipSync } from 'fflate';
import { StepError } from '../../../base/errors.js';
import { mapValues } from '../../../base/json.js';
import { type Document, damaged } from './document.js';

/** Parsed XML takes several times its size. */
const MEMORY_PER_BYTE = 4;

/**
 * An Office document is a zip archive, and its parsers would inflate it without end. They get a copy that has only the
 * XML parts, already inflated, each to no more than the size that it declares.
 */
export async function parseOffice<T>(
  { bytes, limits }: Document,
  format: string,
  parse: (archive: Buffer) => Promise<T>,
  amend = (part: Uint8Array) => part,
): Promise<T> {
  const limit = Math.floor(limits.documentMemoryBytes / MEMORY_PER_BYTE);
  let total = 0;
  try {
    const parts = unzipSync(bytes, {
      filter({ name, size, originalSize }) {
        if (!/\.(xml|rels)$/i.test(name)) return false;
        total += Math.max(size, originalSize);
        if (total <= limit) return true;
        throw new StepError('LIMIT_EXCEEDED', `The file unpacks to more than the limit of ${limit} bytes.`, {
          hint: 'Split it into smaller files.',
        });
      },
    });
    return await parse(Buffer.from(zipSync(mapValues(parts, amend), { level: 0 }).buffer));
  } catch (error) {
    throw error instanceof StepError ? error : damaged(format);
  }
}
