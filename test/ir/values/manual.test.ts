import { expect, test } from 'vitest';
import { coerce } from '../../../src/ir/values/coerce.js';
import { functions } from '../../../src/ir/values/functions.js';
import { liquid } from '../../../src/ir/values/liquid.js';
import { resolve } from './evaluating.js';
import { blocksOf, readPage } from '../../support/manual.js';

const page = readPage('docs/values.md');
const state = JSON.parse(blocksOf('docs/values.md', 'json')[0]);

/** The code in each cell of the table whose first column has this heading. */
function rowsUnder(heading) {
  const table = page.split('\n\n').find((block) => new RegExp(`^\\| ${heading} +\\|`).test(block));
  const rows = table.split('\n').slice(2);
  return rows.map((row) => [...row.matchAll(/`(.*?)`/g)].map(([, code]) => code.replaceAll('\\|', '|')));
}

function outcomeOf(work) {
  try {
    return work();
  } catch (error) {
    return { fails: error.code };
  }
}

const promised = (cell) => (/^[A-Z_]+$/.test(cell) ? { fails: cell } : JSON.parse(cell));

test.for(rowsUnder('Field'))('%s given %s becomes %s', ([field, given, result]) => {
  expect(outcomeOf(() => coerce(JSON.parse(given), JSON.parse(field), 'x'))).toEqual(promised(result));
});

test.for([
  ...rowsUnder('Value').map(([value, result]) => [JSON.parse(value), result]),
  ...rowsUnder('Template'),
  ...rowsUnder('Expression').map(([$expr, result]) => [{ $expr }, result]),
])('%j gives %s', ([source, result]) => {
  expect(outcomeOf(() => resolve(source, state))).toEqual(promised(result));
});

test('the page lists exactly the functions and filters that there are', () => {
  const calls = rowsUnder('Function').flatMap((cells) => cells.flatMap((code) => /^\w+(?=\()/.exec(code) ?? []));
  expect(calls).toEqual(Object.keys(functions));
  expect(/The filters are `(.*?)`/s.exec(page)[1].split(/\s+/)).toEqual(Object.keys(liquid.filters).toSorted());
});
