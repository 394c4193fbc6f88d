import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { withinTime } from '../../base/within-time.js';
import type { Program } from '../../compiler/program.js';
import type { Case } from './case.js';
import { type Branch, coverageOf } from './coverage.js';
import { type Bench, type CaseResult, runCase } from './run-case.js';

export interface CasesReport {
  passed: boolean;
  results: CaseResult[];
  branches: Branch[];
  uncovered: Branch[];
}

/** One after another, within one limit of time for all. */
export function runCases<Runnable extends Program>(
  bench: Bench<Runnable>,
  cases: Case[],
  abandoned?: AbortSignal,
): Promise<CasesReport> {
  return withinTime(bench.program.language.limits.casesMs, async (late) => {
    const signal = abandoned ? AbortSignal.any([abandoned, late]) : late;
    const results: CaseResult[] = [];
    for (const one of cases) {
      // A case that is refused never gets to its rehearsal, which would yield.
      await yieldToEventLoop();
      results.push(await runCase(bench, one, signal));
    }
    const branches = coverageOf(bench.program, results);
    const uncovered = branches.filter((branch) => branch.cases.length === 0);
    return { passed: results.every(({ passed }) => passed), results, branches, uncovered };
  });
}
