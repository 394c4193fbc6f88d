import { definitionOf, deleteCase, listCases, saveCase } from '../../features/cases/cases.js';
import { createCaseFromRun } from '../../features/cases/from-run.js';
import { setCasesRequired } from '../../features/cases/gate.js';
import { listRehearsedSteps, runWorkflowCases } from '../../features/cases/run-cases.js';
import { DraftInvalid } from '../../features/workflows/diagnostics.js';
import type { Resolvers } from '../generated/resolvers.js';
import { payload, payloadOf } from '../payload.js';

export const cases: Resolvers = {
  Mutation: {
    caseSave: (_, { input }, ctx) => payload('case', saveCase(ctx, input)),
    caseCreateFromRun: (_, { input }, ctx) => payloadOf(createCaseFromRun(ctx, input), () => ({ notes: [] })),
    caseDelete: (_, { input }, ctx) => payload('deletedId', deleteCase(ctx, input)),
    casesRun: (_, { input }, ctx) =>
      payloadOf(
        runWorkflowCases(ctx, input).then((report) => ({ report, diagnostics: [] })),
        (error) => ({ diagnostics: error instanceof DraftInvalid ? error.diagnostics : [] }),
      ),
    casesRequire: (_, { input }, ctx) => payload('workflow', setCasesRequired(ctx, input)),
  },
  Workflow: {
    cases: (workflow, page, ctx) => listCases(ctx, workflow, page),
  },
  Case: {
    definition: (saved) => definitionOf(saved),
  },
  Rehearsal: {
    steps: (rehearsal, page, ctx) => listRehearsedSteps(ctx, rehearsal, page),
  },
};
