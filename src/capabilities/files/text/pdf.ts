import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { PDFParse, PasswordException } from 'pdf-parse';
import { type Document, damaged, encrypted, outOfMemory, unreadable } from './document.js';
import { hasStreamPast } from './pdf-streams.js';

// The character maps must be those of the pdf.js that pdf-parse has. Without them, Chinese text comes out empty.
const parser = createRequire(import.meta.url).resolve('pdf-parse');
const pdfJs = dirname(createRequire(parser).resolve('pdfjs-dist/package.json'));

export async function readPdf({ bytes, limits }: Document): Promise<string> {
  if (await hasStreamPast(limits.documentMemoryBytes, bytes)) throw outOfMemory(limits);
  const pdf = new PDFParse({
    data: bytes,
    cMapUrl: `${pdfJs}/cmaps/`,
    cMapPacked: true,
    standardFontDataUrl: `${pdfJs}/standard_fonts/`,
    isEvalSupported: false,
  });
  const { pages } = await pdf
    .getText()
    .catch((error: unknown) => {
      throw error instanceof PasswordException ? encrypted() : damaged('PDF');
    })
    .finally(() => pdf.destroy());

  const text = pages.flatMap((page) => page.text.trim() || []).join('\n\n');
  if (text !== '') return text;
  throw unreadable('has no text: its pages are scans or pictures', 'Put it through text recognition (OCR) first.');
}
