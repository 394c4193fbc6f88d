import { z } from 'zod';
import { ON_FAILURE } from '../canvas.js';
import { count, flag, json, list, part, readShape, text } from '../shapes.js';
import type { IrNode, Step, Translator } from '../step.js';
import { literal } from '../values/syntax.js';
import { TEXT, constantFor, fieldOf } from '../values/types.js';

export const FAILURE_OUTPUTS = ['error_message', 'error_type'];

const CALLS = ['llm', 'intent', 'tool', 'http', 'rag', 'code', 'agent', 'unsupported'];
const LONGEST_PAUSE_MS = 60_000;

const failureSchema = z.object({
  default_value: list(z.object({ key: text, type: text, value: json })),
  retry_config: part({ retry_enabled: flag, max_retries: count, retry_interval: count }),
});

/** With `bare`, only the exits are kept, for a node whose retries or default values cannot be read. */
export function withErrorStrategy(step: Step, translate: Translator, { bare = false } = {}): IrNode[] {
  const { data } = step.block;
  const { default_value: defaults, retry_config: retries } = readShape(failureSchema, bare ? {} : data);
  const retry = retries.retry_enabled
    ? {
        maxAttempts: (retries.max_retries ?? 0) + 1,
        backoffMs: Math.min(retries.retry_interval ?? 0, LONGEST_PAUSE_MS),
      }
    : undefined;
  const nodes = translate(step).map((node) => (retry && CALLS.includes(node.type) ? { ...node, retry } : node));
  if (!goesOnAfterFailure(step)) return nodes;

  const givesDefaults = data.error_strategy !== ON_FAILURE;
  const values = (givesDefaults ? defaults : [])
    .filter(({ key }) => step.isRead(key))
    .map(({ key, type, value }) => {
      const variable = step.declare(key, fieldOf(type));
      return [variable.keys[0], literal(constantFor(variable.type, value))] as const;
    });
  const errorMapping = {
    ...Object.fromEntries(values),
    ...step.gives({ error_message: [TEXT, '$.message'], error_type: [TEXT, '$.code'] }),
  };
  if (step.isRead('error_type')) {
    step.warn("Its `error_type` is now one of Weft's error codes.", 'Check any test of it against the list of those.');
  }
  const errorNext = step.next(givesDefaults ? step.block.handles[0] : ON_FAILURE);
  return nodes.map((node) => (node.type === 'start' ? node : { ...node, errorNext, errorMapping }));
}

export function goesOnAfterFailure({ block: { data, handles } }: Step): boolean {
  return handles.length > 0 && (data.error_strategy === ON_FAILURE || data.error_strategy === 'default-value');
}
