import { defaultLimits } from '../../../src/base/limits.js';
import { compileProgram } from '../../../src/compiler/program.js';
import { checkWorkflow } from '../../../src/ir/check.js';
import { planWorkflow } from '../../../src/ir/graph/plan.js';
import { parseWorkflow } from '../../../src/ir/parse.js';
import { createLanguage } from '../../../src/nodes/language.js';
import { generateWorkflow } from './generate.js';
import { tangle } from './tangle.js';

const language = createLanguage({ limits: defaultLimits });

/** WEFT_TEST_SEED tries other graphs, and WEFT_TEST_SCALE that many times more of them. */
const { WEFT_TEST_SEED = 'weft', WEFT_TEST_SCALE = '1' } = process.env;
export const scale = Number(WEFT_TEST_SCALE);

export const errorsOf = (workflow) => checkWorkflow(workflow, language).filter(({ severity }) => severity === 'ERROR');

/** For each seed, a graph of nested blocks, and a tangled copy of it if the checks accept that. */
export function* cases(seeds: number) {
  for (let index = 0; index < seeds * scale; index++) {
    const seed = `${WEFT_TEST_SEED}-${index}`;
    const workflow = generateWorkflow(seed);
    yield { seed, workflow, tangled: false };
    const copy = tangle(workflow, `${seed}-x`);
    if (errorsOf(copy).length === 0) yield { seed: `${seed}-x`, workflow: copy, tangled: true };
  }
}

export function failureOf({ seed, workflow }, cause) {
  return new Error(`Seed ${seed}: ${cause.message}\n${JSON.stringify(workflow)}`, { cause });
}

export function programOf(workflow) {
  const parsed = parseWorkflow(workflow, language).workflow!;
  return compileProgram(parsed, planWorkflow(parsed), language);
}
