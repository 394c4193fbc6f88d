import { expect } from 'vitest';
import { createOwnedDatabase } from '../../support/database.js';
import { createBase } from '../../support/knowledge.js';
import { test } from '../../support/weft.js';

// Either the server has no pgvector, or this user may not create it.
test('without pgvector, embeddings are refused by name and keyword search works', async ({
  launch,
  onTestFinished,
}) => {
  const database = await createOwnedDatabase('NOCREATEROLE');
  onTestFinished(database.drop);
  const { weft } = await launch({ database: database.location });
  await weft.registerModel({
    name: 'embedder',
    provider: 'OPENAI_COMPATIBLE',
    model: 'm',
    baseUrl: 'http://127.0.0.1',
  });
  const refusal = {
    code: 'EMBEDDINGS_UNAVAILABLE',
    path: 'embeddingModel',
    message: expect.stringContaining('pgvector'),
  };

  await expect(createBase(weft, { embeddingModel: 'embedder' })).rejects.toMatchObject(refusal);
  const [own, global] = [await createBase(weft), await createBase(weft.operator)];
  await expect(own.update({ embeddingModel: 'embedder' })).rejects.toMatchObject(refusal);

  for (const base of [own, global]) {
    await base.index({ a: 'first words' });
    await base.index({ a: 'second words' });
    expect(await base.search('word')).toMatchObject([{ text: 'second words' }]);
  }
});
