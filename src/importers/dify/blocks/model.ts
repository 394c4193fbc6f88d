// What the nodes that ask a model have in common.
import { z } from 'zod';
import { type Json, type JsonObject, isJsonObject, own } from '../../../base/json.js';
import type { Field } from '../../../ir/field.js';
import { labelOf } from '../names.js';
import { count, flag, members, part, selector, text, textOf } from '../shapes.js';
import type { Step, Variable } from '../step.js';
import { operandOf } from '../values/syntax.js';
import { OBJECT } from '../values/types.js';

const MOST_TURNS = 50;
const LENGTH_KEYS = /^(max_(output_|completion_|new_)?tokens(_to_sample)?|num_predict)$/;

const isNumber = (value: Json) => typeof value === 'number';
const isBoolean = (value: Json) => typeof value === 'boolean';
const isText = (value: Json) => typeof value === 'string' && !value.includes('{{#');
const OPTIONS: Record<string, (value: Json) => boolean> = {
  top_p: isNumber,
  top_k: Number.isSafeInteger,
  min_p: isNumber,
  seed: Number.isSafeInteger,
  stop: (value) => [value].flat().every(isText),
  frequency_penalty: isNumber,
  presence_penalty: isNumber,
  repetition_penalty: isNumber,
  response_format: isJsonObject,
  verbosity: isText,
  reasoning_effort: isText,
  enable_thinking: isBoolean,
  thinking_budget: Number.isSafeInteger,
  enable_search: isBoolean,
};

export const modelSchema = part({ name: text, model: text, completion_params: members });
export const memorySchema = z
  .object({ window: part({ enabled: flag, size: count }), query_prompt_template: text })
  .nullish();
export const visionSchema = part({ enabled: flag, configs: part({ variable_selector: selector }) });

export const USAGE: [Field, Json] = [
  OBJECT,
  {
    prompt_tokens: '$.usage.inputTokens',
    completion_tokens: '$.usage.outputTokens',
    total_tokens: { $expr: 'sum($.usage.inputTokens, $.usage.outputTokens)' },
    total_price: '$.usage.costUsd',
  },
];

export function modelName({ name, model }: z.output<typeof modelSchema>): string {
  return labelOf(name || model) || 'default';
}

export function modelKeys(step: Step, model: z.output<typeof modelSchema>): JsonObject {
  const keys: [string, Json][] = [];
  const options: [string, Json][] = [];
  const unknown: string[] = [];
  for (const [key, given] of Object.entries(model.completion_params)) {
    const value = key === 'response_format' && given === 'json_object' ? { type: given } : given;
    const isUnset = value === null || value === '' || (key === 'response_format' && value === 'text');
    if (isUnset || (Array.isArray(value) && value.length === 0)) continue;
    if (key === 'temperature' && isNumber(value) && value >= 0 && value <= 2) keys.push([key, value]);
    else if (LENGTH_KEYS.test(key) && Number.isSafeInteger(value) && Number(value) > 0) keys.push(['maxTokens', value]);
    else if (own(OPTIONS, key)?.(value)) options.push([key, value]);
    else unknown.push(key);
  }
  warnOfSettings(step, unknown);
  return {
    model: modelName(model),
    ...Object.fromEntries(keys),
    ...(options.length > 0 && { modelOptions: Object.fromEntries(options) }),
  };
}

export function warnOfSettings(step: Step, keys: string[]): void {
  if (keys.length === 0) return;
  step.warn(
    `These settings of its model were left out: ${labelOf(keys.join(', '))}.`,
    'See whether `modelOptions` has their like.',
  );
}

export function memoryOf(step: Step, memory: z.output<typeof memorySchema>): Json | undefined {
  if (!memory || !step.draft.chat) return undefined;
  const turns = (memory.window.enabled && memory.window.size) || Infinity;
  if (turns > MOST_TURNS) {
    step.warn(
      `It remembers the last ${MOST_TURNS} turns, where Dify takes as many as fit.`,
      'For a small model, lower `memory.turns`.',
    );
  }
  return { turns: Math.min(turns, MOST_TURNS) };
}

/** Early exports name no variable, and mean the files that the run was given. */
export function visionFiles(step: Step, { enabled, configs }: z.output<typeof visionSchema>): Variable[] {
  const named = configs.variable_selector.length > 0;
  if (!enabled || (!named && !step.draft.takesFiles)) return [];
  return [step.read(named ? configs.variable_selector : ['sys', 'files']) ?? []].flat();
}

export function attachmentsOf(step: Step, files: Variable[]): Json | undefined {
  const paths = [...new Set(files.map(operandOf))];
  if (paths.length === 0) return undefined;
  step.warn(
    'Its attachments have to be images. Any other file fails the step.',
    'Read a document with the tool fileText.',
  );
  return paths.length === 1 ? textOf(paths[0]) : paths;
}
