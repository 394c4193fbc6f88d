import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { defaultLimits } from '../../../src/base/limits.js';
import { mediaTypeOf } from '../../../src/capabilities/files/media-type.js';
import { extractText } from '../../../src/capabilities/files/text/extract.js';
import { createTextReader } from '../../../src/capabilities/files/text/reader.js';
import { chinesePdfOf, compoundFileOf, docxOf, expandingPdfOf, pdfOf, xlsxOf } from './documents.js';

const shared = createTextReader(defaultLimits);
afterAll(() => shared.close());

async function read(name, content, { reader = shared, signal = new AbortController().signal } = {}) {
  const bytes = Buffer.from(await content);
  return reader.read(async () => ({ name, bytes, mediaType: await mediaTypeOf(name, bytes, '') }), signal);
}

function limitedTo(limits) {
  const reader = createTextReader({ ...defaultLimits, ...limits });
  onTestFinished(() => reader.close());
  return { reader };
}

const date = (iso: string, format: string) => ({ value: new Date(iso), type: Date, format });
const cutShort = async (document) => (await document).subarray(0, 300);

test('a PDF gives the text of its pages, whatever it is called', async () => {
  expect(await read('notes.txt', pdfOf(['First page', '', 'Last page']))).toBe('First page\n\nLast page');
});

test('a Chinese PDF is read by the standard character maps', async () => {
  expect(await read('简历.pdf', chinesePdfOf('五年后端开发经验'))).toBe('五年后端开发经验');
});

test('a DOCX keeps its paragraphs and the rows of its tables', async () => {
  const table = [
    ['Skill', 'Years'],
    ['SQL', '5'],
  ];

  expect(await read('cv.docx', docxOf(['简历', 'R&D <lead>'], table))).toBe(
    '简历\n\nR&D <lead>\n\nSkill | Years\nSQL | 5',
  );
});

test('an XLSX gives every sheet, with dates as dates and numbers as typed', async () => {
  const workbook = xlsxOf({
    Orders: [
      ['Due', 'At', 'Opens', '日期'],
      [
        date('2025-03-01T00:00Z', 'dd/mm/yyyy'),
        date('2025-03-01T14:30Z', 'yyyy-mm-dd hh:mm'),
        date('1899-12-30T09:15Z', 'hh:mm'),
        date('2025-12-31T00:00Z', 'yyyy"年"m"月"d"日"'),
      ],
    ],
    金额: [[0.1 + 0.2, null, 'a, "b"', true, '007', 0.0000001]],
  });

  expect((await read('book.xlsx', workbook)).split('\n')).toEqual([
    '# Orders',
    'Due,At,Opens,日期',
    '2025-03-01,2025-03-01 14:30:00,09:15:00,2025-12-31',
    '',
    '# 金额',
    '0.3,,"a, ""b""",true,007,0.0000001',
  ]);
});

/** A workbook with a change to its XML, for what the library that writes it cannot say. */
async function edited(workbook, part, from, to, folder = 'xl') {
  const parts = unzipSync(await workbook);
  const xml = strFromU8(parts[`${folder}/${part}`]);
  expect(xml).toMatch(from);
  return zipSync({ ...parts, [`${folder}/${part}`]: strToU8(xml.replace(from, to)) });
}

const formatted = (value, format) => ({ value, type: Number, format });

test('a number in an XLSX is what its format makes it', async () => {
  const cells = [
    [501, '00000', '00501'],
    [42, '"R&D-"000\\-0', 'R&D-004-2'],
    [4.5, '00', '4.5'],
    [1234.567, '#,##0.00 "EUR"', '1234.567'],
    [0.15, '0%', '0.15'],
    [3, '0 "days"', '3'],
    [45717, 'yyyymmdd', '2025-03-01'],
    [45717.604166666, 'yyyy-mm-ddThh:mm:ss', '2025-03-01 14:30:00'],
    [1.5, '[h]:mm', '36:00:00'],
    [83.45 / 86_400, 'mm:ss.00', '00:01:23.450'],
  ];
  const workbook = xlsxOf({ S: cells.map(([value, format]) => [formatted(value, format)]) });

  expect((await read('book.xlsx', workbook)).split('\n')).toEqual(['# S', ...cells.map((cell) => cell[2])]);
});

test.for([
  ['an error', '<c r="B1" t="e"><f>1/0</f><v>#DIV/0!</v></c>', '1,#DIV/0!'],
  ['a formula', '<c r="B1"><f>A1*2</f><v>2</v></c>', '1,2'],
  ['a shared formula', '<c r="B1"><f t="shared" si="0"/><v>0.30000000000000004</v></c>', '1,0.3'],
  ['a formula that was never calculated', '<c r="B1"><f>A1&lt;2</f><v/></c>', '1,=A1<2'],
  ['a formula that gives no text', '<c r="B1" t="str"><f>""</f><v></v></c>', '1'],
  ['a date as ISO text', '<c r="B1" t="d"><v>2025-03-01T14:30:00</v></c>', '1,2025-03-01 14:30:00'],
])('a cell with %s is read', async ([, cell, row]) => {
  const workbook = edited(xlsxOf({ S: [[1, 9]] }), 'worksheets/sheet1.xml', /<c r="B1".*?<\/c>/, cell);

  expect(await read('book.xlsx', workbook)).toBe(`# S\n${row}`);
});

test.for(['1', 'true'])('dates count from 1904 where date1904 is %s', async (flag) => {
  const cells = xlsxOf({ S: [[formatted(44255, 'd/m/yy'), formatted(0.375, 'h:mm')]] });
  const workbook = edited(cells, 'workbook.xml', '<workbookPr', `<workbookPr date1904="${flag}"`);

  expect(await read('book.xlsx', workbook)).toBe('# S\n2025-03-01,09:00:00');
});

test('a date in a built-in Chinese format is a date', async () => {
  const cells = xlsxOf({ S: [[formatted(45717, '0.0')]] });

  expect(await read('book.xlsx', edited(cells, 'styles.xml', /(?<=<xf [^>]*numFmtId=")\d{3}/, '31'))).toBe(
    '# S\n2025-03-01',
  );
});

test('a hidden sheet is marked, and a sheet that is a chart is left out', async () => {
  const sheets = xlsxOf({ Chart: [[0]], Now: [[1]], Old: [[2]] });
  const hidden = edited(sheets, 'workbook.xml', 'name="Old"', 'name="Old" state="hidden"');
  const workbook = edited(hidden, '_rels/workbook.xml.rels', 'relationships/worksheet', 'relationships/chartsheet');

  expect(await read('book.xlsx', workbook)).toBe('# Now\n1\n\n# Old (hidden)\n2');
});

test('HTML gives what a reader sees', async () => {
  const html = `<html><head><style>p {}</style></head><body><h1>Prices</h1><script>run()</script>
    <p>Tea &amp; <a href="/cake">cake</a></p><table><tr><th>Item<th>Price<tr><td>Tea<td>3</table></body></html>`;

  expect(await read('menu.html', html)).toBe('Prices\n\nTea & cake\n\nItem | Price\nTea | 3');
});

test.for([
  ['<p>10<sup>2</sup> m, the 1<sup>st</sup></p>', '10^2 m, the 1st'],
  ['<select><option>1<option>2</select><details><summary>3</summary>4</details>', '1\n2\n3\n4'],
  ['<p hidden>a</p><p style="color: red; DISPLAY: none">b</p><ruby>汉<rt>han</rt></ruby>', '汉'],
  ['<table><tr><td><div>Ann</div><td>1 Elm St<br>Leeds<td>5</table>', 'Ann | 1 Elm St Leeds | 5'],
  ['<table><tr><form><td>a</td><td>b</td></form></tr></table>', 'a | b'],
  ['<table><tr><td colspan=2>Total<td>9</table>', 'Total | | 9'],
  [
    '<table><tr><td rowspan=2>EU<td>DE<td>1<tr><td>FR<td>2<tr><td>US<td>NY<td>3</table>',
    'EU | DE | 1\n| FR | 2\nUS | NY | 3',
  ],
  ['<table><tr><td><table><tr><td>a<td>b<tr><td>c<td>d</table></table>', 'a | b\nc | d'],
])('HTML keeps values apart and in their columns: %s', async ([html, text]) => {
  expect(await read('page.html', html)).toBe(text);
});

test.for([
  ['people.csv', '\uFEFFBMI;名字\r\n21,5;"李; 明"\r\n', 'BMI;名字\n21,5;"李; 明"\n'],
  ['weights.CSV', 'BMI,weight\n21,70', 'BMI,weight\n21,70'],
  ['README.md', '# Title\n\n*Text*', '# Title\n\n*Text*'],
  ['empty.txt', '', ''],
  ['notepad.txt', Buffer.from('\uFEFFZoë\t名字\r\n', 'utf16le'), 'Zoë\t名字\n'],
  ['big-endian.csv', Buffer.from('\uFEFFZoë,1', 'utf16le').swap16(), 'Zoë,1'],
  ['mended.txt', 'Zo\uFFFD', 'Zo\uFFFD'],
  ['page.xhtml', Buffer.from('\uFEFF<?xml version="1.0"?><p>Zoë</p>', 'utf16le'), 'Zoë'],
])('%s is read as it is', async ([name, content, text]) => {
  expect(await read(name, content)).toBe(text);
});

test.for([
  ['scan.pdf', () => pdfOf(['']), /no text.*scans/],
  ['locked.pdf', () => pdfOf(['Secret'], { userPassword: 'open' }), /encrypted/],
  ['locked.xlsx', () => compoundFileOf('EncryptionInfo', 'EncryptedPackage'), /encrypted/],
  ['old.doc', () => compoundFileOf('WordDocument'), /old Office format/],
  ['old.xls', () => compoundFileOf('Workbook'), /old Office format/],
  ['cut.pdf', () => cutShort(pdfOf(['Text'])), /damaged/],
  ['cut.docx', () => cutShort(docxOf(['Text'])), /damaged/],
  ['cut.xlsx', () => cutShort(xlsxOf({ Sheet: [[1]] })), /damaged/],
  ['empty.pdf', () => '', /empty/],
  ['picture.gif', () => 'GIF89a\x01\0\x01\0', /cannot be read as text \(image\/gif\)/],
  ['gbk.csv', () => Buffer.from('c3fbd7d62cbdf0b6ee', 'hex'), /not text in UTF-8/],
  ['windows-1252.csv', () => Buffer.from('Zoë,1', 'latin1'), /not text in UTF-8/],
  ['unmarked-utf-16.txt', () => Buffer.from('Text', 'utf16le'), /holds NUL/],
])('%s is refused with the reason', async ([name, make, reason]) => {
  await expect(read(name, make())).rejects.toMatchObject({
    code: 'FILE_UNREADABLE',
    message: expect.stringMatching(reason),
  });
});

test('a document that expands is stopped, and the next one is read', async () => {
  const options = limitedTo({ documentMemoryBytes: 96 * 2 ** 20, valueBytes: 100 });

  await expect(read('a.docx', docxOf(['a'.repeat(25 * 2 ** 20)]), options)).rejects.toThrow(/unpacks to more than/);
  await expect(read('a.pdf', expandingPdfOf(300), options)).rejects.toThrow(/limit of \d+ bytes of memory/);
  await expect(read('a.txt', 'a'.repeat(101), options)).rejects.toThrow(
    /text is larger than the limit of 100 bytes \(WEFT_LIMIT_VALUE_BYTES/,
  );
  expect(await read('a.txt', 'fine', options)).toBe('fine');
});

const withFarCell = (rows) =>
  edited(
    xlsxOf({ S: Array(rows).fill([1]) }),
    'worksheets/sheet1.xml',
    '</sheetData>',
    '<row r="1048576"><c r="XFD1048576"><v>2</v></c></row></sheetData>',
  );

test('an XLSX with a stray cell in the far corner is read, or refused with that as the hint', async () => {
  const gap = ','.repeat(16_383);

  expect(await read('a.xlsx', withFarCell(1))).toBe(`# S\n1${gap}\n${gap}2`);
  await expect(read('a.xlsx', withFarCell(3000))).rejects.toMatchObject({
    message: expect.stringContaining('WEFT_LIMIT_DOCUMENT_MEMORY_BYTES'),
    options: { hint: expect.stringContaining('stray cells') },
  });
});

// Without a thread there is no cap on memory, so only the look ahead can refuse these.
test.for([
  ['a.pdf', () => expandingPdfOf(5)],
  ['a.docx', () => edited(docxOf(['a']), 'document.xml', '<w:body>', `<w:body>${'<w:p/>'.repeat(10_000)}`, 'word')],
])('%s that would not fit in memory is refused before it is parsed', async ([name, make]) => {
  const bytes = Buffer.from(await make());
  const limits = { ...defaultLimits, documentMemoryBytes: 4 * 2 ** 20 };

  await expect(extractText({ name, bytes, mediaType: await mediaTypeOf(name, bytes, ''), limits })).rejects.toThrow(
    'bytes of memory (WEFT_LIMIT_DOCUMENT_MEMORY_BYTES)',
  );
});

test('the watch on memory stops a PDF whose streams cannot be measured beforehand', async () => {
  const encrypted = expandingPdfOf(300, { ownerPassword: 'owner', pdfVersion: '1.7' });

  await expect(read('a.pdf', encrypted, limitedTo({ documentMemoryBytes: 96 * 2 ** 20 }))).rejects.toThrow('of memory');
});

test('reading stops at its time limit', async () => {
  await expect(read('a.pdf', pdfOf(['Text']), limitedTo({ documentMs: 1 }))).rejects.toThrow(/limit of 1 ms/);
});

test('reading stops when it is aborted', async () => {
  const controller = new AbortController();
  const reason = new Error('Cancelled');
  const load = async () => {
    setImmediate(() => controller.abort(reason));
    return { name: 'a.txt', mediaType: 'text/plain', bytes: Buffer.from('Text') };
  };

  await expect(limitedTo({}).reader.read(load, controller.signal)).rejects.toBe(reason);
});
