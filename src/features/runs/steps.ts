import type { Step } from '../../db/database.js';
import { readStepStates } from '../../engine/trace/read-states.js';
import { readStepDetails } from '../../engine/trace/read-steps.js';
import type { Usage } from '../../nodes/ports.js';
import type { RequestContext } from '../context.js';
import { byRun, defineLoader } from '../loader.js';
import { type Page, type PageRequest, numberAfter, pageSizeOf, toPage } from '../pages.js';
import { defineStepLoader } from './shared-steps.js';

export type { Step };

interface StepRange {
  runId: string;
  number: { gt: number; lte: number };
}

/** Steps are numbered without gaps, so a page is a range, and the pages of many runs are one query. */
const loadStepRange = defineLoader<StepRange, Step[]>(async (_, tx, ranges) => {
  const steps = await tx.step.findMany({ where: { OR: ranges }, orderBy: { number: 'asc' } });
  const runIds = ranges.map(({ runId }) => runId);
  const stepsOfRuns = byRun(runIds, steps);
  return ranges.map(({ number: { gt, lte } }, index) =>
    (stepsOfRuns[index] ?? []).filter(({ number }) => number > gt && number <= lte),
  );
});

export async function listSteps(ctx: RequestContext, runId: string, page: PageRequest): Promise<Page<Step>> {
  const size = pageSizeOf(ctx, page);
  const after = numberAfter(page);
  return pageOfSteps(await loadStepRange(ctx, { runId, number: { gt: after, lte: after + size + 1 } }), size);
}

export function pageOfSteps(steps: Step[], size: number): Page<Step> {
  return toPage(steps, size, (step) => String(step.number));
}

export const loadStepDetails = defineStepLoader(readStepDetails);
export const loadStepStates = defineStepLoader(readStepStates);

export function stepIdOf({ runId, number }: Pick<Step, 'runId' | 'number'>): string {
  return `${runId.replace(/^run_/, 'stp_')}_${number}`;
}

export function stepKeyOf(stepId: string): Pick<Step, 'runId' | 'number'> | undefined {
  const [, run, number] = /^stp_([\da-f]{32})_([1-9]\d{0,8})$/.exec(stepId) ?? [];
  return run === undefined ? undefined : { runId: `run_${run}`, number: Number(number) };
}

export function durationOf({ startedAt, finishedAt }: Step): number | null {
  return startedAt && finishedAt && finishedAt.getTime() - startedAt.getTime();
}

export function usageOf({ inputTokens, outputTokens, costUsd }: Step): Usage | null {
  return inputTokens === null ? null : { inputTokens, outputTokens: outputTokens ?? 0, costUsd };
}
