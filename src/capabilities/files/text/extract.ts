import { extname } from 'node:path';
import { decodeText } from '../../../base/decode-text.js';
import { StepError } from '../../../base/errors.js';
import { isTextType } from '../media-type.js';
import { type Document, damaged, encrypted, unreadable } from './document.js';

const OFFICE = 'application/vnd.openxmlformats-officedocument';

export async function extractText(document: Document): Promise<string> {
  const text = await readByType(document);
  const { valueBytes } = document.limits;
  if (Buffer.byteLength(text) <= valueBytes) return text;
  throw new StepError(
    'LIMIT_EXCEEDED',
    `The file's text is larger than the limit of ${valueBytes} bytes (WEFT_LIMIT_VALUE_BYTES).`,
    {
      hint: 'Split it into smaller files.',
    },
  );
}

/** Each parser is loaded when it is first needed. */
async function readByType(document: Document): Promise<string> {
  const { name, mediaType, bytes } = document;
  switch (mediaType) {
    case 'application/pdf':
      return (await import('./pdf.js')).readPdf(document);
    case `${OFFICE}.wordprocessingml.document`:
    case 'application/vnd.ms-word.document.macroenabled.12':
      return (await import('./docx.js')).readDocx(document);
    case `${OFFICE}.spreadsheetml.sheet`:
    case 'application/vnd.ms-excel.sheet.macroenabled.12':
      return (await import('./xlsx.js')).readXlsx(document);
    case 'text/html':
      return (await import('./html.js')).readHtml(decode(bytes));
    case 'application/x-cfb':
      // Office wraps an encrypted document in the container of its old formats, under this name.
      if (Buffer.from(bytes).includes('EncryptedPackage', 0, 'utf16le')) throw encrypted();
      throw unreadable('is in an old Office format, such as .doc or .xls', 'Save it as .docx, .xlsx or PDF.');
  }
  if (isTextType(mediaType)) return decode(bytes);

  const extension = extname(name).slice(1).toUpperCase();
  if (bytes.length === 0) throw unreadable('is empty', 'Upload it again.');
  if (['PDF', 'DOCX', 'XLSX'].includes(extension)) throw damaged(extension);
  const hint = 'Use PDF, DOCX or XLSX, or text with a name that ends in .csv, .html, .md or .txt.';
  throw unreadable(`is of a type that cannot be read as text (${mediaType})`, hint);
}

function decode(bytes: Uint8Array): string {
  const text = decodeText(bytes);
  if (text !== undefined) return text.replace(/\r\n?/g, '\n');
  throw unreadable(
    'is not text in UTF-8: it is in another encoding, or holds NUL characters',
    'Save it as text with the encoding UTF-8. In Excel, choose "CSV UTF-8".',
  );
}
