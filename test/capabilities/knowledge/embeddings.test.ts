import { crc32 } from 'node:zlib';
import { expect, vi } from 'vitest';
import { runNode } from '../../support/calls.js';
import { withConnection } from '../../support/database.js';
import { embedWords } from '../../support/embeddings.js';
import { baseHandle, createBase } from '../../support/knowledge.js';
import { createGate } from '../../support/loopback.js';
import { startModelServer } from '../../support/model-server.js';
import { testWith } from '../../support/weft.js';

// The embedded database stands in for a server that has no pgvector.
const url = process.env.WEFT_TEST_DATABASE_URL;
const available = `SELECT FROM pg_available_extensions WHERE name = 'vector'`;
const lacking = url && (await withConnection(url, (connection) => connection.query(available))).rowCount === 0;
if (lacking) vi.stubEnv('WEFT_TEST_DATABASE_URL', undefined);

const test = testWith({ limits: { indexAttempts: 2 } });
const hybrid = { embeddingModel: 'default' };
const paragraphs = (count, word) =>
  Array.from({ length: count }, (_, index) => `${word} n${index} ${'x'.repeat(70)}`).join('\n\n');
const byTopic = (text) => [Number(/car|automobile/.test(text)), Number(/fruit|apple/.test(text)), 0.1];

/** Holds the embedding of texts that match, and tells when the first has come. */
function holdEmbeddings(model, pattern) {
  const [reached, release] = [createGate(), createGate()];
  model.embedWith(async (text) => {
    if (!pattern.test(text)) return embedWords(text);
    reached.open();
    await release.opened;
    return embedWords(text);
  });
  return { reached: reached.opened, release: release.open };
}

test('fuses words and meaning by rank, under a filter too', async ({ weft, model }) => {
  model.embedWith(byTopic);
  const base = await createBase(weft, hybrid);
  await base.index([
    { name: 'meaning', text: 'an automobile', metadata: { shelf: 1 } },
    { name: 'both', text: 'a car for sale, and fruit' },
    { name: 'neither', text: 'an apple', metadata: { shelf: 1 } },
  ]);

  expect(await base.search('car')).toMatchObject([
    { documentName: 'both', score: expect.closeTo(1 / 61 + 1 / 62, 9) },
    { documentName: 'meaning', score: expect.closeTo(1 / 61, 9) },
    { documentName: 'neither' },
  ]);
  expect(await base.find('car', { filter: { shelf: 1 } })).toEqual(['meaning', 'neither']);
  await base.remove('meaning');
  expect(await base.find('car\0\ud800')).toEqual(['both', 'neither']);
});

test("a rag step's usage is the tokens of its query", async ({ weft, model }) => {
  await (await createBase(weft, hybrid)).index({ a: 'one', b: 'two' });
  const { run } = await runNode(weft, { type: 'rag', knowledgeBase: 'docs', query: 'one' });
  expect(model.requests.at(-1).body.input).toEqual(['one']);
  expect((await run.read('usage { inputTokens outputTokens }')).usage).toEqual({ inputTokens: 1, outputTokens: 0 });
});

test('the old text and metadata are found until all of the new is indexed', async ({ weft, model }) => {
  const base = await createBase(weft, { ...hybrid, chunkSize: 100 });
  await base.index([{ name: 'a', text: 'old', metadata: { edition: 1 } }]);
  const hold = holdEmbeddings(model, /n35 /);
  await base.add([{ name: 'a', text: paragraphs(40, 'new'), metadata: { edition: 2 } }]);
  await hold.reached;

  expect(await base.documents()).toMatchObject([{ status: 'PENDING', indexedChunks: 32, totalChunks: 40 }]);
  expect(await base.search('old new')).toMatchObject([{ text: 'old', metadata: { edition: 1 } }]);
  hold.release();
  await base.untilIndexed();
  const hits = await base.search('old', { topK: 100 });
  expect(hits.map(({ metadata }) => metadata.edition)).toEqual(Array(40).fill(2));
});

test.for(['replaced', 'deleted'])(
  'work on a document that is %s meanwhile is dropped',
  async (fate, { weft, model }) => {
    const base = await createBase(weft, { ...hybrid, chunkSize: 100 });
    const hold = holdEmbeddings(model, /n35 /);
    await base.add({ a: paragraphs(40, 'stale') });
    await hold.reached;
    if (fate === 'deleted') await base.remove('a');
    await base.add({ a: 'fresh' });
    hold.release();
    await base.untilIndexed();

    expect(await base.search('stale')).toMatchObject([{ text: 'fresh' }]);
  },
);

test('indexing goes on after a restart from the last batch that was stored', async ({ weft, model, server }) => {
  const base = await createBase(weft, { ...hybrid, chunkSize: 100 });
  const hold = holdEmbeddings(model, /n35 /);
  await base.add({ a: paragraphs(40, 'word') });
  await hold.reached;
  await server.restart();
  hold.release();
  await base.untilIndexed();

  expect(model.requests.map(({ body }) => body.input.length)).toEqual([32, 8, 8]);
  expect(await base.search('word', { topK: 100 })).toHaveLength(40);
});

test('a passing failure is retried, and a lasting one is the reason of its document alone', async ({ weft, model }) => {
  const base = await createBase(weft, hybrid);
  await base.index({ refused: 'before' });
  const tries = { busy: 0, down: 0, refused: 0, short: 0 };
  model.embedWith((text) => {
    tries[text]++;
    const status = { busy: tries.busy === 1 && 429, down: 500, refused: 400 }[text];
    return status ? { status, body: 'No' } : embedWords(text).slice(text === 'short' ? 1 : 0);
  });
  await base.index(Object.keys(tries).map((name) => ({ name, text: name })));

  expect(tries).toEqual({ busy: 2, down: 2, refused: 1, short: 1 });
  expect(Object.fromEntries((await base.documents()).map((document) => [document.name, document]))).toMatchObject({
    busy: { status: 'INDEXED', error: null },
    down: { status: 'FAILED', error: { code: 'HTTP_ERROR', message: expect.stringContaining('500') } },
    refused: { status: 'FAILED', error: { message: expect.stringContaining('400') } },
    short: { status: 'FAILED', error: { message: expect.stringContaining('63 dimensions') } },
  });
  expect(await base.search('before', { topK: 1 })).toMatchObject([{ documentName: 'refused', text: 'before' }]);
  const trial = await weft.mutate(
    'knowledgeBaseTry',
    { knowledgeBaseId: base.id, query: 'down' },
    'trial { error { code } }',
  );
  expect(trial).toEqual({ trial: { error: { code: 'HTTP_ERROR' } } });
});

test('another embedding model has everything indexed again, and changing the model itself is refused', async ({
  weft,
  model,
}) => {
  const base = await createBase(weft);
  await base.index({ a: 'an automobile', b: 'an apple' });
  await base.update(hybrid);
  await base.untilIndexed();
  await base.update({ description: 'Harmless' });
  expect(await base.read('pendingDocuments')).toEqual({ pendingDocuments: 0 });

  model.embedWith(byTopic);
  const other = await weft.registerModel(model.model('other'));
  await base.update({ embeddingModel: 'other' });
  await base.untilIndexed();
  expect(await base.find('fruit')).toEqual(['b', 'a']);
  await weft.mutate('modelUpdate', { modelId: other.id, apiKey: 'rotated' });
  await expect(weft.mutate('modelUpdate', { modelId: other.id, model: 'newer' })).rejects.toThrow(/IN_USE.*docs/);
  await expect(weft.mutate('modelDelete', { modelId: other.id })).rejects.toThrow(/IN_USE.*docs/);

  await base.update({ embeddingModel: null });
  expect(await base.find('fruit apple')).toEqual(['b']);
});

test("a global base is embedded by the operator's model, whatever a tenant calls its own", async ({
  weft,
  model,
  onTestFinished,
}) => {
  const theirs = await startModelServer();
  onTestFinished(() => theirs.close());
  theirs.embedWith(byTopic);
  await weft.operator.registerModel(theirs.model('shared'));
  const global = await createBase(weft.operator, { name: 'global', embeddingModel: 'shared' });
  await global.index({ a: 'an automobile', b: 'an apple' });
  await weft.registerModel(model.model('shared', { model: 'another' }));

  expect(await baseHandle(weft, global.id).find('fruit')).toEqual(['b', 'a']);
  expect(model.requests).toEqual([]);
});

test.for([3072, 4096])('vectors of %i dimensions have an index', async (dimensions, { weft, model, server }) => {
  model.embedWith((text) => [...byTopic(text).map((part) => part * 1e9), ...Array(dimensions - 3).fill(0)]);
  const base = await createBase(weft, hybrid);
  await base.index({ a: 'an automobile', b: 'an apple' });

  expect(await base.find('fruit')).toEqual(['b', 'a']);
  const indexes = await server.services.db.queuePool.query(
    `SELECT FROM pg_indexes WHERE tablename = 'vectors_${dimensions}' AND indexdef LIKE '%hnsw%'`,
  );
  expect(indexes.rowCount).toBe(1);
});

test("a large base's index finds only its own live chunks that pass the filter", async ({ weft, model, server }) => {
  const scatter = (text) => Array.from({ length: 8 }, (_, index) => Math.sin(crc32(`${index}${text}`)));
  model.embedWith((text) => (/needle|quest/.test(text) ? scatter('') : scatter(text)));
  const [base, neighbour] = [
    await createBase(weft, { ...hybrid, chunkSize: 100 }),
    await createBase(weft, { ...hybrid, name: 'other' }),
  ];
  await neighbour.index({ theirs: 'needle' });
  await base.index([
    { name: 'hay', text: paragraphs(2050, 'hay'), metadata: { open: true } },
    { name: 'open', text: 'needle', metadata: { open: true } },
    { name: 'closed', text: 'needle', metadata: { open: false } },
  ]);

  const statements = [];
  await server.restart({ onQuery: (sql) => statements.push(sql) });
  expect(await base.find('quest', { topK: 3 })).toEqual(['open', 'closed', 'hay']);
  expect(await base.find('quest', { topK: 2, filter: { open: true } })).toEqual(['open', 'hay']);
  expect(statements.filter((sql) => sql.includes('<#>')).map((sql) => sql.includes('get_byte'))).toEqual([true, true]);
  expect(await base.find('quest', { filter: { open: false } })).toEqual(['closed']);
});
