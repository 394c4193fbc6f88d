import type { Fields } from '../../field.js';
import { within } from '../../findings.js';
import type { OutlineNode, Parsing } from '../../parsing/outline.js';
import { parseExpression } from '../../values/expression-syntax.js';
import { exploreBranches } from './explore.js';

/** For a node whose tests are all sound: some branch is taken whatever the values, and each is taken for some. */
export function checkCoverage(node: OutlineNode, fields: Fields, { language, findings }: Parsing): void {
  const branches = node.sources.flatMap(({ part, content, ...place }) =>
    part.part === 'predicate' && part.otherwise !== undefined && typeof content === 'string'
      ? { place: within(place), list: part.at.slice(0, -2), otherwise: part.otherwise, when: content }
      : [],
  );
  const [first] = branches;
  if (!first) return;

  const tests = branches.map(({ when }) => parseExpression(when, language.limits));
  const { gap, neverTaken } = exploreBranches(tests, fields);
  if (gap !== undefined && !node.exits.has(first.otherwise)) {
    findings.error(
      'BRANCHES_INCOMPLETE',
      within(node, ...first.list),
      gap === '' ? 'No branch is ever taken.' : `No branch is taken when ${gap}.`,
      `Add a branch for that, or a \`${first.otherwise}\`.`,
    );
  }
  for (const { place } of neverTaken.flatMap((index) => branches[index] ?? [])) {
    findings.warn(
      'BRANCH_NEVER_TAKEN',
      place,
      'This branch is never taken: no value passes its test, or earlier branches take all that do.',
      'Move it above the branch that covers it, correct its test, or remove it.',
    );
  }
}
