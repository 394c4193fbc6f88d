import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { decodeText } from '../base/decode-text.js';
import { UserError, messageOf } from '../base/errors.js';
import { describeSize } from '../base/json-size.js';
import { type DocumentLimits, readDocument } from '../ir/text/read-document.js';

export type DocumentFile = Awaited<ReturnType<typeof readDocumentFile>>;

/** Reads JSON or YAML. `place` gives the `file:line:column` of a JSON Pointer, which editors and terminals follow. */
export async function readDocumentFile(path: string, limits: DocumentLimits) {
  const { jsonLimit = 'irBytes' } = limits;
  const most = limits[jsonLimit];
  const bytes = await buffer(createReadStream(path, { end: most })).catch((error: unknown) => {
    throw new UserError('FILE_UNREADABLE', `${path} cannot be read: ${messageOf(error)}`);
  });
  if (bytes.length > most) {
    throw new UserError('LIMIT_EXCEEDED', `${path} ${describeSize(limits, jsonLimit)}.`);
  }
  const text = decodeText(bytes);
  if (text === undefined) throw new UserError('FILE_UNREADABLE', `${path} is not in UTF-8. Save it in that encoding.`);

  try {
    const document = readDocument(text, limits);
    return {
      ...document,
      text,
      place(pointer: string): string {
        const position = document.locate(pointer);
        return position ? `${path}:${position.line}:${position.column}` : path;
      },
    };
  } catch (error) {
    throw error instanceof UserError ? new UserError(error.code, `${path}: ${error.message}`) : error;
  }
}
