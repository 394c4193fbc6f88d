import { StepError, messageOf } from '../../base/errors.js';
import { type Validate, compileSchema } from '../../base/json-schema.js';
import type { Json, JsonObject } from '../../base/json.js';
import type { NodeProblem } from '../../ir/node-spec.js';
import { invalid } from '../one-of.js';
import type { ChatMessage } from '../ports/models.js';
import { findJson } from './find-json.js';

/** A program keeps its nodes' configs, so a schema is compiled once for all of its runs. */
const validators = new WeakMap<JsonObject, Validate>();

function validatorOf(schema: JsonObject): Validate {
  const validate = validators.get(schema) ?? compileSchema(schema);
  validators.set(schema, validate);
  return validate;
}

export function checkOutputSchema(schema: JsonObject): NodeProblem[] {
  try {
    validatorOf(schema);
    return [];
  } catch (error) {
    const message = `\`outputSchema\` is not a usable JSON Schema: ${messageOf(error)}.`;
    return [invalid('/outputSchema', message, 'Write one such as { "type": "object", "properties": { … } }.')];
  }
}

/**
 * Tells the model the schema in words, since no two providers take the same `response_format`. It goes into the first
 * message, as some chat templates refuse a second system message.
 */
export function askingFor(schema: JsonObject, messages: ChatMessage[]): ChatMessage[] {
  const demand = `Give your final answer as JSON alone, fitting this JSON Schema:\n${JSON.stringify(schema)}`;
  const [first, ...rest] = messages;
  if (first?.role !== 'system') return [{ role: 'system', content: demand }, ...messages];
  return [{ role: 'system', content: `${first.content}\n\n${demand}` }, ...rest];
}

/** The JSON in a reply that fits, or else the likeliest, which `requireFit` then refuses. */
export function readOutput(schema: JsonObject, text: string): Json {
  const candidates = findJson(text);
  return candidates.find((candidate) => !validatorOf(schema)(candidate)) ?? candidates[0] ?? null;
}

export function requireFit(schema: JsonObject, output: Json, text: string): void {
  const missing = output === null && findJson(text).length === 0;
  const problem = missing ? 'it holds no complete JSON' : validatorOf(schema)(output)?.message;
  if (problem === undefined) return;
  throw new StepError('MODEL_OUTPUT_INVALID', `The model's reply does not fit the outputSchema: ${problem}.`, {
    hint: 'Say in the prompt what each key means, raise `maxTokens` if the reply was cut short, or add an `errorNext`.',
    retryable: true,
  });
}
