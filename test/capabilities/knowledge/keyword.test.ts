import fc from 'fast-check';
import { expect, vi } from 'vitest';
import { createPlainBm25 } from '../../../bench/knowledge/plain-bm25.js';
import { split } from '../../../src/capabilities/knowledge/text/split.js';
import { countTerms } from '../../../src/capabilities/knowledge/text/words.js';
import { runNode } from '../../support/calls.js';
import { baseHandle, createBase } from '../../support/knowledge.js';
import { test } from '../../support/weft.js';

const TABLES = ['document', 'knowledgeIndex', 'chunk', 'posting', 'vacancy'];
const countRows = (server, table, baseId) => server.inspect((tx) => tx[table].count({ where: { baseId } }));

test('finds Chinese words and English words in any form, and names the source', async ({ weft }) => {
  const base = await createBase(weft);
  await base.index([
    { name: 'refunds', text: 'Refunded orders are paid within a week.', metadata: { team: 'shop' } },
    { name: '年假', text: '员工每年享有十五天带薪年假。' },
    { name: 'parking', text: 'The car park closes at ten.' },
  ]);

  expect(await base.search('ＲＥＦＵＮＤＩＮＧ an order')).toMatchObject([
    {
      documentName: 'refunds',
      position: 0,
      text: 'Refunded orders are paid within a week.',
      metadata: { team: 'shop' },
    },
  ]);
  expect(await base.find('员工有几天假期')).toEqual(['年假']);
  for (const query of ['volcano', '', ' ?! ']) expect(await base.find(query)).toEqual([]);
});

test('scores are those of plain BM25 after any adds, replacements and deletes', async ({ weft }) => {
  const word = fc.oneof(fc.nat(3), fc.nat(40)).map((number) => `w${number}`);
  const texts = fc.sample(fc.array(word, { minLength: 1, maxLength: 60, size: 'max' }), { seed: 4, numRuns: 64 });
  const base = await createBase(weft);
  const current = new Map();
  for (let round = 0; round < 4; round++) {
    const added = texts.splice(0, 15).map((words, index) => ({ name: `d${round * 7 + index}`, text: words.join(' ') }));
    await base.index(added);
    for (const { name, text } of added) current.set(name, text);
    await base.remove(`d${round * 7}`);
    current.delete(`d${round * 7}`);

    const query = texts.pop().slice(0, 6).join(' ');
    const expected = createPlainBm25(current)(query).map(({ name, score }) => [name, expect.closeTo(score, 9)]);
    const hits = await base.search(query, { topK: 100 });
    expect(Object.fromEntries(hits.map((hit) => [hit.documentName, hit.score]))).toEqual(Object.fromEntries(expected));
    expect(hits).toEqual(hits.toSorted((a, b) => b.score - a.score));
    expect(await base.search(query, { topK: 3 })).toEqual(hits.slice(0, 3));
  }
});

test('a document that spans blocks is found, and leaves nothing behind but numbers to reuse', async ({
  weft,
  server,
}) => {
  const base = await createBase(weft, { chunkSize: 100 });
  const paragraphs = Array.from({ length: 1100 }, (_, index) => `n${index} common ${'x'.repeat(70)}`);
  await base.index({ long: paragraphs.join('\n\n') });
  expect(await base.documents()).toMatchObject([{ status: 'INDEXED', indexedChunks: 1100, totalChunks: 1100 }]);
  expect(await base.search('common n1090', { topK: 1 })).toMatchObject([{ position: 1090 }]);

  await base.remove('long');
  expect(await base.find('common')).toEqual([]);
  await base.index({ short: 'common' });

  expect(await base.find('common n0 n1090')).toEqual(['short']);
  expect(await countRows(server, 'posting', base.id)).toBe(1);
  expect(await countRows(server, 'vacancy', base.id)).toBe(1099);
});

test('a filter needs every key, and any value of a list', async ({ weft }) => {
  const base = await createBase(weft);
  await base.index([
    { name: 'a', text: 'policy policy', metadata: { year: 2024, tags: ['hr', 'uk'], source: { page: 1 } } },
    { name: 'b', text: 'policy', metadata: { year: 2025, tags: ['hr'] } },
    { name: 'c', text: 'old policy', metadata: { year: '2025' } },
  ]);
  const find = async (filter, topK?) => (await base.find('policy', { filter, topK })).toSorted();

  expect(await find({ year: 2025 })).toEqual(['b']);
  expect(await find({ year: '2025' }, 1)).toEqual(['c']);
  expect(await find({ year: [2024, 2025], tags: 'hr' })).toEqual(['a', 'b']);
  expect(await find({ year: 2025, tags: 'uk' })).toEqual([]);
  expect(await find({ year: [] })).toEqual([]);
  expect(await find({})).toEqual(['a', 'b', 'c']);
  await expect(find({ year: { gt: 1 } })).rejects.toMatchObject({ code: 'INPUT_INVALID' });
});

test('odd text and odd keys are stored, found and returned unchanged', async ({ weft }) => {
  const base = await createBase(weft);
  const text = `constructor\0__proto__ \ud800 it's "100%" \\ {a,b} NULL ${'ﷺ'.repeat(300)} ${'z'.repeat(500)} 😀`;
  const metadata = JSON.parse('{ "__proto__": "\\u0000", "\\ud800": null }');
  await base.index([{ name: `o'dd "名"`, text, metadata }]);

  for (const query of ['constructor', '\0__proto__\ud800', 'null', 'z'.repeat(500)]) {
    const [hit] = await base.search(query, { filter: metadata });
    expect([hit.text, JSON.stringify(hit.metadata)]).toEqual([text, JSON.stringify(metadata)]);
  }
  await base.index({ [`o'dd "名"`]: 'plain' });
  expect(await base.find('constructor')).toEqual([]);
});

test('chunks are short, whole characters, and lose no word', () => {
  const piece = fc.oneof(fc.constantFrom(' ', '\n\n', '. ', '。', '😀😀😀', '中文'), fc.stringMatching(/^[a-z]{1,8}$/));
  const property = fc.property(fc.array(piece, { maxLength: 400, size: 'max' }), (pieces) => {
    const text = pieces.map((part, index) => (/[a-z]/.test(part) ? ` ${part}${index} ` : part)).join('');
    const chunks = [...split(text, 100)];
    expect(chunks.filter((chunk) => chunk.length > 100 || !chunk.isWellFormed())).toEqual([]);
    expect(chunks.join(' ').split(/\s+/)).toEqual(expect.arrayContaining(text.match(/[a-z]+\d+/g) ?? []));
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
  expect([...split(`a${'😀'.repeat(300)}`, 100)].filter((chunk) => !chunk.isWellFormed())).toEqual([]);
});

test.for(['Refunded orders, ', '员工每年享有带薪年假。', '年假，1,000，', 'ﷺ '])(
  'a long run of %j is segmented in short pieces, and no word is cut',
  (phrase, { onTestFinished }) => {
    const expected = Array.from(countTerms(phrase), ([term, count]) => [term, count * 500]);
    const segment = vi.spyOn(Intl.Segmenter.prototype, 'segment');
    onTestFinished(() => segment.mockRestore());

    expect([...countTerms(phrase.repeat(500))]).toEqual(expected);
    expect(Math.max(...segment.mock.calls.map(([piece]) => piece.length))).toBeLessThan(500);
  },
);

test.for([
  [{ name: 'b' }, 'documents.1'],
  [{ name: 'b', text: 'x', fileId: 'y' }, 'documents.1'],
  [{ name: 'a', text: 'x' }, 'documents.1.name'],
  [{ name: 'b\0', text: 'x' }, 'documents.1.name'],
  [{ name: 'b', text: 'x', metadata: [1] }, 'documents.1.metadata'],
  [{ name: 'b', text: 'x', metadata: { many: Array(101).fill(1) } }, 'documents.1.metadata'],
  [{ name: 'b', fileId: 'file_\0' }, 'documents.1.fileId'],
])('a bad document is refused with its place, and none is added: %#', async ([bad, path], { weft }) => {
  const base = await createBase(weft);
  await expect(base.add([{ name: 'a', text: 'fine' }, bad])).rejects.toMatchObject({ path });
  expect(await base.documents()).toEqual([]);
});

test('a search past a limit is refused, and so is deleting an unknown name', async ({ weft }) => {
  const base = await createBase(weft);
  await base.index({ a: 'text' });
  await expect(base.find('a'.repeat(10_001))).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
  for (const topK of [0, 101]) await expect(base.find('a', { topK })).rejects.toMatchObject({ code: 'INPUT_INVALID' });
  await expect(base.remove('a', 'b')).rejects.toMatchObject({ code: 'NOT_FOUND', path: 'names.1' });
  expect(await base.find('text')).toEqual(['a']);
});

test('files are read, one that cannot be fails alone, and documents are listed in pages', async ({
  weft,
  stranger,
}) => {
  const base = await createBase(weft);
  const page = await weft.upload('page.html', '<p>Badges are <b>blue</b>.</p>', 'text/html');
  const broken = await weft.upload('scan.pdf', '%PDF-1.4 nothing', 'application/pdf');
  await base.index([
    { name: 'scan', fileId: broken.id },
    { name: 'blank', text: ' ' },
    { name: 'page', fileId: page.id },
  ]);

  expect(await base.search('badge')).toMatchObject([{ documentName: 'page', text: 'Badges are blue.' }]);
  const list = (after = '') =>
    base.read(`totalDocuments failedDocuments documents(status: FAILED, first: 1, after: "${after}") {
      nodes { name error { code } } pageInfo { hasNextPage endCursor } }`);
  const first = await list();
  expect(first).toMatchObject({ totalDocuments: 3, failedDocuments: 2, documents: { nodes: [{ name: 'blank' }] } });
  expect((await list(first.documents.pageInfo.endCursor)).documents).toMatchObject({
    nodes: [{ name: 'scan', error: { code: 'FILE_UNREADABLE' } }],
    pageInfo: { hasNextPage: false },
  });
  const theirs = await createBase(stranger);
  await expect(theirs.add([{ name: 'page', fileId: page.id }])).rejects.toMatchObject({ code: 'NOT_FOUND' });
});

test('a rag step searches with values from the state, and keeps its base from being deleted', async ({ weft }) => {
  const base = await createBase(weft);
  await base.index(['uk', 'us'].map((land) => ({ name: land, text: `Leave in the ${land}`, metadata: { land } })));
  const node = { type: 'rag', knowledgeBase: 'docs', query: '$.question', filter: { land: '$.land' } };
  const fields = { question: { type: 'string', input: true }, land: { type: 'string', input: true } };

  const { answer } = await runNode(weft, node, { question: 'leave', land: 'us' }, fields);

  expect(answer).toMatchObject({
    text: 'Leave in the us',
    documents: [{ documentName: 'us', metadata: { land: 'us' } }],
  });
  await expect(weft.mutate('knowledgeBaseDelete', { knowledgeBaseId: base.id })).rejects.toMatchObject({
    code: 'IN_USE',
  });
});

test('deleting a base deletes all of its rows', async ({ weft, server }) => {
  const base = await createBase(weft);
  await base.index({ a: 'one', b: 'two' });
  await base.add({ a: 'three' });
  await weft.mutate('knowledgeBaseDelete', { knowledgeBaseId: base.id });
  for (const table of TABLES) expect(await countRows(server, table, base.id)).toBe(0);
  expect(await base.search('one')).toBeNull();
});

test("every tenant searches the operator's base, and none can change it, even by SQL", async ({
  weft,
  stranger,
  server,
}) => {
  const global = await createBase(weft.operator, { name: 'law' });
  await global.index({ act: 'The working week has five days.' });
  const own = await createBase(stranger);
  await own.index({ secret: 'week' });
  const ours = baseHandle(weft, global.id);

  expect(await global.find('week')).toEqual(['act']);
  expect(await ours.find('week')).toEqual(['act']);
  expect((await runNode(stranger, { type: 'rag', knowledgeBase: 'law', query: 'week' })).answer.documents).toHaveLength(
    1,
  );
  for (const change of [() => ours.add({ x: 'x' }), () => ours.remove('act'), () => ours.update({ chunkSize: 200 })]) {
    await expect(change()).rejects.toMatchObject({ code: 'FORBIDDEN' });
  }
  const asUs = (work) => server.services.db.withTenant(weft.tenantId, work);
  for (const table of TABLES) {
    expect(await asUs((tx) => tx[table].deleteMany())).toEqual({ count: 0 });
    expect(await asUs((tx) => tx[table].updateMany({ data: { tenantId: weft.tenantId } }))).toEqual({ count: 0 });
    expect(await asUs((tx) => tx[table].count({ where: { baseId: own.id } }))).toBe(0);
  }
  for (const tenantId of [null, weft.tenantId]) {
    const data = { baseId: global.id, tenantId, number: 7 };
    await expect(asUs((tx) => tx.vacancy.createMany({ data }))).rejects.toThrow(/row-level security/);
  }
});
