import mammoth from 'mammoth';
import { type Document, outOfMemory, unreadable } from './document.js';
import { readHtml } from './html.js';
import { archiveOf, parseOffice } from './office.js';

/** The least that an XML element takes in the tree that mammoth builds of a part. */
const MEMORY_PER_ELEMENT = 500;
const WORD_PART = /^word\/[^/]+$/;
const OPEN = '<'.charCodeAt(0);
const SLASH = '/'.charCodeAt(0);

/** By way of HTML, which keeps the rows of tables, the numbers of lists and footnotes. */
export async function readDocx(document: Document): Promise<string> {
  const convertImage = mammoth.images.imgElement(async () => ({ src: '' }));
  const { value } = await parseOffice(document, 'DOCX', (parts) => {
    const most = document.limits.documentMemoryBytes / MEMORY_PER_ELEMENT;
    const isTooDense = Object.entries(parts).some(([name, xml]) => WORD_PART.test(name) && hasMoreElements(xml, most));
    if (isTooDense) throw outOfMemory(document.limits);
    return mammoth.convertToHtml({ buffer: archiveOf(parts) }, { convertImage });
  });
  const text = readHtml(value);
  if (text !== '' || !value.includes('<img')) return text;
  throw unreadable('has no text: it holds only scans or pictures', 'Put it through text recognition (OCR) first.');
}

function hasMoreElements(xml: Uint8Array, most: number): boolean {
  let count = 0;
  for (let at = xml.indexOf(OPEN); at >= 0 && count <= most; at = xml.indexOf(OPEN, at + 1)) {
    if (xml[at + 1] !== SLASH) count++;
  }
  return count > most;
}
