// Runs the JSONPath Compliance Test Suite (RFC 9535) through the code that workflows use for their paths.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Json } from '../src/base/json.js';
import { defaultLimits } from '../src/base/limits.js';
import { readPath } from '../src/ir/values/path-syntax.js';
import { evaluatePath } from '../src/ir/values/path.js';
import { InvalidSyntax } from '../src/ir/values/syntax.js';

interface Case {
  name: string;
  selector: string;
  invalid_selector?: true;
  document?: Json;
  result?: Json[];
  /** Where the RFC allows several orders. */
  results?: Json[][];
}

/** What went wrong, if anything did. */
function disagreement({ selector, invalid_selector, document = null, result = [], results = [result] }: Case) {
  let path;
  try {
    path = readPath(selector);
  } catch (error) {
    if (!(error instanceof InvalidSyntax)) throw error;
    return invalid_selector ? undefined : `refused: ${error.message}`;
  }
  if (invalid_selector) return 'accepted, and is invalid';

  const value = evaluatePath(path, document, defaultLimits);
  // A singular path gives its one value, and null for none.
  const expected = path.singular ? results.map((list) => (list.length > 1 ? undefined : (list[0] ?? null))) : results;
  return expected.some((one) => isDeepStrictEqual(one, value)) ? undefined : `gave ${JSON.stringify(value)}`;
}

const [folder] = process.argv.slice(2);
if (!folder) {
  console.error('Usage: npm run bench:jsonpath -- FOLDER, where the folder holds cts.json');
  process.exit(1);
}

const { tests } = JSON.parse(readFileSync(join(folder, 'cts.json'), 'utf8')) as { tests: Case[] };
const wrong = tests.flatMap((test) => {
  const problem = disagreement(test);
  return problem ? `${test.name}: ${JSON.stringify(test.selector)} ${problem}` : [];
});
const invalid = tests.filter((test) => test.invalid_selector).length;

for (const line of wrong) console.log(line);
console.log(
  `${tests.length - wrong.length} of ${tests.length} cases agree. ${invalid} of the cases are invalid paths.`,
);
if (wrong.length > 0) process.exitCode = 1;
