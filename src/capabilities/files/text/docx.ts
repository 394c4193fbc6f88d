import mammoth from 'mammoth';
import { type Document, unreadable } from './document.js';
import { readHtml } from './html.js';
import { archiveOf, parseOffice } from './office.js';

/** By way of HTML, which keeps the rows of tables, the numbers of lists and footnotes. */
export async function readDocx(document: Document): Promise<string> {
  const convertImage = mammoth.images.imgElement(async () => ({ src: '' }));
  const { value } = await parseOffice(document, 'DOCX', (parts) =>
    mammoth.convertToHtml({ buffer: archiveOf(parts) }, { convertImage }),
  );
  const text = readHtml(value);
  if (text !== '' || !value.includes('<img')) return text;
  throw unreadable('has no text: it holds only scans or pictures', 'Put it through text recognition (OCR) first.');
}
