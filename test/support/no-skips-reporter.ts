import type { Reporter, TestModule } from 'vitest/node';

/** Fails the run if any test was skipped or left to do, since Vitest counts those as a pass. */
export default class NoSkipsReporter implements Reporter {
  onTestRunEnd(modules: readonly TestModule[]) {
    for (const test of modules.flatMap((module) => [...module.children.allTests('skipped')])) {
      console.error(`No test may skip here, but this one did: ${test.module.relativeModuleId} > ${test.fullName}`);
      process.exitCode = 1;
    }
  }
}
