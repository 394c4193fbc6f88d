import type { FastifyRequest } from 'fastify';
import { UserError } from '../base/errors.js';
import type { Limits } from '../base/limits.js';
import type { Upload } from '../features/files/upload.js';

/** Room for the boundaries and headers around the file. */
const ENVELOPE_BYTES = 64 * 1024;

/** Reads the one file of a multipart request, and stops at the first byte past the limit. */
export async function receiveUpload(request: FastifyRequest, { uploadBytes }: Limits): Promise<Upload> {
  const tooLarge = () =>
    new UserError(
      'LIMIT_EXCEEDED',
      `The file is larger than the upload limit of ${uploadBytes} bytes (WEFT_LIMIT_UPLOAD_BYTES).`,
    );
  if (Number(request.headers['content-length']) > uploadBytes + ENVELOPE_BYTES) throw tooLarge();

  let upload: Upload | undefined;
  try {
    for await (const part of request.files({ limits: { fileSize: Infinity, fields: 16, fieldSize: 1024 } })) {
      if (upload) throw malformed();
      const chunks: Buffer[] = [];
      let size = 0;
      for await (const chunk of part.file as AsyncIterable<Buffer>) {
        size += chunk.length;
        if (size > uploadBytes) throw tooLarge();
        chunks.push(chunk);
      }
      upload = { name: part.filename ?? '', claimedType: part.mimetype, bytes: Buffer.concat(chunks) };
    }
  } catch (error) {
    throw error instanceof UserError ? error : malformed();
  }
  if (!upload) throw malformed();
  return upload;
}

function malformed(): UserError {
  return new UserError(
    'BAD_REQUEST',
    'Send one whole file as multipart/form-data, as `curl -F file=@report.pdf` does.',
  );
}
