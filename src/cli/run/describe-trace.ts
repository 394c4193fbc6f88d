import type { Json } from '../../base/json.js';
import type { RequestContext } from '../../features/context.js';
import type { RunEvent } from '../../features/runs/follow-run.js';
import type { Run } from '../../features/runs/runs.js';
import { type Step, durationOf, loadStepDetails, usageOf } from '../../features/runs/steps.js';
import type { Usage } from '../../nodes/ports.js';

const VALUE_LENGTH = 200;

interface Failure {
  code: string;
  message: string;
  hint?: string | null;
}

export async function describeEvent(ctx: RequestContext, { type, step, text }: RunEvent): Promise<string[]> {
  if (step && type === 'STEP_FINISHED') return describeStep(ctx, step);
  if (step && type === 'STEP_RETRYING') return [heading('retrying', step.nodeId, [text])];
  if (step && type === 'PROGRESS') return [heading('running', step.nodeId, [text])];
  return [];
}

export function describeEnd(run: Run, error: Failure | null): string[] {
  const usage = run.inputTokens + run.outputTokens > 0 ? ` (${describeUsage(run)})` : '';
  const failure = error ? [`${error.code}: ${error.message}`, ...(error.hint ? [`  hint: ${error.hint}`] : [])] : [];
  return ['', `The run ${run.status.toLowerCase()}${usage}.`, ...failure];
}

async function describeStep(ctx: RequestContext, step: Step): Promise<string[]> {
  const { input, output, branches, error } = await loadStepDetails(ctx, step);
  const duration = durationOf(step);
  const usage = usageOf(step);
  const notes = [step.mocked ? 'mocked' : null, duration ? `${duration} ms` : null, usage && describeUsage(usage)];
  const details = [
    ...describeValue('input', input),
    ...describeValue('output', output),
    ...(branches ?? []).map(({ when, values, taken, next }) => {
      const test = when === null ? 'otherwise' : `${when} is ${taken} with ${brief(values)}`;
      return taken ? `${test}, so on to ${next.join(', ')}` : test;
    }),
    ...(error ? [`error: ${error.code}: ${error.message}`] : []),
  ];
  return [heading(step.status.toLowerCase(), step.nodeId, notes), ...details.map((line) => `${' '.repeat(13)}${line}`)];
}

function heading(status: string, nodeId: string, notes: (string | null)[]): string {
  const shown = notes.filter(Boolean).join(', ');
  return `${status.padEnd(11)}${nodeId}${shown && ` (${shown})`}`;
}

function describeValue(label: string, value: Json): string[] {
  const text = brief(value);
  return text === 'null' || text === '{}' ? [] : [`${label}: ${text}`];
}

function describeUsage({ inputTokens, outputTokens, costUsd }: Usage): string {
  return `${inputTokens} tokens in, ${outputTokens} out${costUsd === null ? '' : `, $${costUsd.toFixed(6)}`}`;
}

function brief(value: Json): string {
  const text = JSON.stringify(value);
  return text.length > VALUE_LENGTH ? `${text.slice(0, VALUE_LENGTH)}…` : text;
}
