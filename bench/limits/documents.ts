import assert from 'node:assert/strict';
import { strFromU8, unzipSync, zipSync } from 'fflate';
import { docxOf, expandingPdfOf, pdfOf, xlsxOf } from '../../test/capabilities/files/documents.js';
import type { Server } from './server.js';
import { type Trial, flowOf, resultOf } from './trial.js';

const MEGABYTE = 2 ** 20;

/** The archive with one of its parts rewritten. */
function rewritten(archive: Buffer, name: string, pattern: RegExp, content: string) {
  const parts = unzipSync(archive);
  const part = Buffer.from(strFromU8(parts[name]).replace(pattern, () => content));
  return zipSync({ ...parts, [name]: part }, { level: 1 });
}

const docxWith = async (body: string) =>
  rewritten(await docxOf(['weft']), 'word/document.xml', /<w:p>.*<\/w:p>/s, body);
const xlsxWith = async (rows: string) =>
  rewritten(await xlsxOf({ Sheet: [['weft']] }), 'xl/worksheets/sheet1.xml', /<row.*<\/row>/s, rows);

const paragraph = (text: string) => `<w:p><w:r><w:t>${text}</w:t></w:r></w:p>`;
/** Its cell holds the workbook's one shared text. */
const row = (number: number, column = 'A') => `<row r="${number}"><c r="${column}${number}" t="s"><v>0</v></c></row>`;
const rows = (count: number) => Array.from({ length: count }, (_, index) => row(index + 1)).join('');

function reading(name: string, make: () => Promise<Uint8Array>, words?: number) {
  return async (server: Server) => {
    const file = await server.upload(name, await make());
    const outputMapping = { result: '$.result' };
    const read = { id: 'read', type: 'tool', toolName: 'fileText', inputMapping: { file: '$.given' }, outputMapping };
    const workflow = await server.publish(flowOf([{ ...read, timeoutMs: 120_000 }], { given: { type: 'file' } }));
    return async () => assert.equal((await resultOf(workflow, file)).match(/weft/g).length, words);
  };
}

const refusedBy = 'documentMemoryBytes';

export const documents: Trial[] = [
  {
    name: 'A DOCX of 20,000 paragraphs',
    prepare: reading('long.docx', () => docxWith(paragraph('weft '.repeat(50)).repeat(20_000)), 1_000_000),
  },
  {
    name: 'A DOCX that unpacks to 200 MB',
    refusedBy,
    prepare: reading('expanding.docx', () => docxWith(paragraph('a'.repeat(200 * MEGABYTE)))),
  },
  {
    name: 'A DOCX that unpacks to 120 MB of empty paragraphs',
    refusedBy,
    prepare: reading('dense.docx', () => docxWith('<w:p/>'.repeat(20 * MEGABYTE))),
  },
  { name: 'An XLSX of 200,000 rows', prepare: reading('long.xlsx', () => xlsxWith(rows(200_000)), 200_000) },
  {
    name: 'An XLSX that unpacks to 200 MB',
    refusedBy,
    prepare: reading('expanding.xlsx', () => xlsxWith(row(1) + ' '.repeat(200 * MEGABYTE))),
  },
  {
    name: 'An XLSX with one cell in each far corner',
    prepare: reading('sparse.xlsx', () => xlsxWith(row(1) + row(1_048_576, 'XFD')), 2),
  },
  {
    name: 'An XLSX of 200,000 rows and one far cell',
    refusedBy,
    prepare: reading('stray.xlsx', () => xlsxWith(rows(200_000) + row(200_001, 'XFD'))),
  },
  { name: 'A PDF of 500 pages', prepare: reading('long.pdf', () => pdfOf(Array(500).fill('weft')), 500) },
  {
    name: 'A PDF that inflates to 2 GB',
    refusedBy,
    prepare: reading('expanding.pdf', () => expandingPdfOf(2000)),
  },
];
