import fc from 'fast-check';
import { expect, test } from 'vitest';
import { imported } from '../importers/dify/exports.js';
import { INTERNAL_ERROR, cases, damaged } from './damage.js';
import { difySamples } from './dify-samples.js';

test('the samples are translated whole', () => {
  expect(difySamples.flatMap((sample) => imported(sample).errors)).toEqual([]);
});

test('a damaged export gives a draft that can be checked', () => {
  const outcomes = { translated: 0, nodeKept: 0, keptWhole: 0 };
  const property = fc.property(damaged(difySamples), (document) => {
    const { errors, notices, find } = imported(document);
    for (const { message } of [...errors, ...notices]) expect(message).not.toMatch(INTERNAL_ERROR);
    outcomes[find('app') ? 'keptWhole' : errors.length > 0 ? 'nodeKept' : 'translated']++;
  });
  const options = cases(600);

  fc.assert(property, options);

  expect(outcomes.translated).toBeGreaterThan(options.numRuns / 4);
  expect(outcomes.nodeKept).toBeGreaterThan(options.numRuns / 10);
  expect(Object.prototype).not.toHaveProperty('polluted');
});
