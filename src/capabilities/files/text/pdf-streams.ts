import { createInflate } from 'node:zlib';

/** The most that deflate makes of one byte. */
const GREATEST_RATIO = 1032;
/** Reading the text leaves these packed. */
const UNREAD = /\/(?:Image|EmbeddedFile)\b/;

/**
 * Whether one stream of a PDF inflates past `most` bytes. pdf.js would hold all of it, and here it is only counted.
 * A stream that is encrypted or packed in another way is left to the reader's watch on memory.
 */
export async function hasStreamPast(most: number, bytes: Uint8Array): Promise<boolean> {
  const pdf = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  let from = 0;
  for (let end = pdf.indexOf('endstream'); end >= 0; end = pdf.indexOf('endstream', from)) {
    const part = pdf.subarray(from, end);
    from = end + 'endstream'.length;
    if (part.length * GREATEST_RATIO <= most) continue;
    const start = part.indexOf('\n', part.indexOf('stream')) + 1;
    const dictionary = part.toString('latin1', part.lastIndexOf(' obj', start), start);
    if (!UNREAD.test(dictionary) && (await inflatesPast(most, part.subarray(start)))) return true;
  }
  return false;
}

async function inflatesPast(most: number, packed: Buffer): Promise<boolean> {
  let total = 0;
  try {
    for await (const chunk of createInflate({ chunkSize: 2 ** 20 }).end(packed)) {
      if ((total += (chunk as Buffer).length) > most) return true;
    }
  } catch {
    // Whether that makes the file damaged is for pdf.js to say.
  }
  return false;
}
