import { buffer } from 'node:stream/consumers';
import CFB from 'cfb';
import { Document, Packer, Paragraph, Table, TableCell, TableRow } from 'docx';
import PDFDocument from 'pdfkit';
import writeExcelFile from 'write-excel-file/node';

/** A page for each text. An empty one gets a drawing instead. */
export function pdfOf(pages: string[], options = {}) {
  const pdf = new PDFDocument({ autoFirstPage: false, ...options });
  for (const text of pages) {
    if (text) pdf.addPage().text(text);
    else pdf.addPage().rect(50, 50, 200, 200).fill();
  }
  pdf.end();
  return buffer(pdf);
}

/** Its font is not embedded, so only the standard character maps tell what the codes mean. */
export function chinesePdfOf(text: string) {
  const pdf = new PDFDocument();
  const add = (dictionary) => {
    const reference = pdf.ref(dictionary);
    reference.end();
    return reference;
  };
  const glyphs = add({
    Type: 'Font',
    Subtype: 'CIDFontType0',
    BaseFont: 'STSong-Light',
    CIDSystemInfo: { Registry: new String('Adobe'), Ordering: new String('GB1'), Supplement: 4 },
    FontDescriptor: add({ Type: 'FontDescriptor', FontName: 'STSong-Light', Flags: 6 }),
  });
  const font = { Type: 'Font', Subtype: 'Type0', BaseFont: 'STSong-Light', Encoding: 'UniGB-UCS2-H' };
  pdf.page.fonts.Song = add({ ...font, DescendantFonts: [glyphs] });
  pdf.addContent(`BT /Song 12 Tf 1 0 0 -1 72 72 Tm <${Buffer.from(text, 'utf16le').swap16().toString('hex')}> Tj ET`);
  pdf.end();
  return buffer(pdf);
}

/** A small PDF whose one page inflates to this many megabytes of blanks. */
export function expandingPdfOf(megabytes: number, options = {}) {
  const pdf = new PDFDocument(options);
  const blanks = Buffer.alloc(2 ** 20, ' ');
  for (let count = 0; count < megabytes; count++) pdf.page.content.write(blanks);
  pdf.end();
  return buffer(pdf);
}

export function docxOf(paragraphs: string[], table: string[][] = []) {
  const rows = table.map(
    (cells) => new TableRow({ children: cells.map((text) => new TableCell({ children: [new Paragraph(text)] })) }),
  );
  const children = [...paragraphs.map((text) => new Paragraph(text)), ...(rows.length ? [new Table({ rows })] : [])];
  return Packer.toBuffer(new Document({ sections: [{ children }] }));
}

export function xlsxOf(sheets: Record<string, unknown[][]>) {
  return writeExcelFile(Object.entries(sheets).map(([sheet, data]) => ({ sheet, data }))).toBuffer();
}

/** The container of .doc and .xls files, and of encrypted .docx and .xlsx ones. */
export function compoundFileOf(...streams: string[]) {
  const container = CFB.utils.cfb_new();
  for (const name of streams) CFB.utils.cfb_add(container, name, Buffer.alloc(64, 1));
  return CFB.write(container, { type: 'buffer' });
}
