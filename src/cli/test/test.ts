import { UserError } from '../../base/errors.js';
import { createSandboxes } from '../../capabilities/sandbox/sandboxes.js';
import { runCases } from '../../engine/cases/run-cases.js';
import { createLanguage } from '../../nodes/language.js';
import { type PluginOptions, loadPlugins } from '../plugins.js';
import { readLimits } from '../settings.js';
import { print } from '../terminal.js';
import { describeReport } from './describe-report.js';
import { type Suite, readSuites } from './read-suites.js';

export interface TestOptions extends PluginOptions {
  cases?: string;
  name?: string;
  requireCoverage?: boolean;
}

export async function test(paths: string[], options: TestOptions): Promise<void> {
  if (options.cases && paths.length > 1) throw new UserError('INPUT_INVALID', '--cases goes with one workflow file.');
  const limits = readLimits(process.env);
  const language = createLanguage({ ...(await loadPlugins(options)), limits });
  const suites = chooseCases(await readSuites(paths, options.cases, language), options.name);

  const sandboxes = createSandboxes(limits);
  const tally = { passed: 0, failed: 0, uncovered: 0 };
  try {
    for (const { title, cases, ...runnable } of suites) {
      const report = await runCases({ ...runnable, sandbox: sandboxes.portFor('local'), now: new Date() }, cases);
      print(process.stdout, title, ...describeReport(report), '');
      for (const { passed } of report.results) tally[passed ? 'passed' : 'failed']++;
      tally.uncovered += report.uncovered.length;
    }
  } finally {
    await sandboxes.close();
  }

  const { passed, failed, uncovered } = tally;
  const branches = `${uncovered} ${uncovered === 1 ? 'branch' : 'branches'} not covered`;
  print(process.stdout, `${passed} passed, ${failed} failed, ${branches}`);
  if (failed > 0 || (options.requireCoverage && uncovered > 0)) process.exitCode = 1;
}

/** A run of no cases would be green for ever. */
function chooseCases(suites: Suite[], text: string | undefined): Suite[] {
  // A workflow that has no cases stays among them, since its branches are not covered.
  if (text === undefined) return suites;
  const chosen = suites
    .map((suite) => ({ ...suite, cases: suite.cases.filter(({ name }) => name.includes(text)) }))
    .filter(({ cases }) => cases.length > 0);
  if (chosen.length > 0) return chosen;
  throw new UserError('NOT_FOUND', `No case has "${text}" in its name.`);
}
