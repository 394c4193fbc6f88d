import { z } from 'zod';
import type { Json, JsonObject } from '../base/json.js';
import { formFieldsSchema, jsonSchema, stateSchema } from './field-schema.js';
import type { Field, Fields } from './field.js';
import { fieldNameSchema, keyedSchema, nameSchema } from './names.js';

/**
 * The schemas that a node type builds its config from. Each carries a mark that says what the key means, which is all
 * that the checks, the compiler and a form need to know of it. JSON Schema shows the mark under `x-weft`.
 */
export type Mark =
  | { part: 'value'; fits?: Field; unordered?: boolean }
  | { part: 'mapping'; unordered?: boolean }
  | { part: 'assignments'; over?: 'result' | 'error' }
  | { part: 'fieldNames' }
  | { part: 'template' }
  | { part: 'predicate'; otherwise?: string }
  | { part: 'targets'; withoutResult?: boolean }
  | {
      part: 'capability';
      kind: string;
      resultKey?: string;
      versionKey?: string;
      types?: string[];
      needs?: Record<string, string>;
    }
  | { part: 'awaited' }
  | { part: 'form' }
  | { part: 'body' };

type Options<Part extends Mark['part']> = Omit<Extract<Mark, { part: Part }>, 'part'>;

export const MARK_KEY = 'x-weft';

function marked<Output>(schema: z.ZodType<Output>, mark: Mark): z.ZodType<Output> {
  return schema.meta({ ...schema.meta(), [MARK_KEY]: mark });
}

/** Copies of zod share their global registry, so this also finds the marks of a plugin that has its own. */
export function markOf(schema: z.core.$ZodType): Mark | undefined {
  return z.globalRegistry.get(schema)?.[MARK_KEY] as Mark | undefined;
}

/** A path, a template, an expression or a constant. `fits` is what it has to give. A list that is `unordered` is a set. */
export function value(options: Options<'value'> = {}): z.ZodType<Json> {
  return marked(jsonSchema, { part: 'value', ...options });
}

/** Values by name. With `unordered`, those that are lists are sets. */
export function mapping(options: Options<'mapping'> = {}): z.ZodType<JsonObject> {
  return marked(keyedSchema(), { part: 'mapping', ...options });
}

/** Values by the field that each is written to. They read the state, unless they are `over` something else. */
export function assignments(options: Options<'assignments'> = {}): z.ZodType<JsonObject> {
  return marked(keyedSchema(fieldNameSchema), { part: 'assignments', ...options });
}

/** Fields that the node puts back to their defaults. */
export function fieldNames(): z.ZodType<string[]> {
  return marked(z.array(fieldNameSchema), { part: 'fieldNames' });
}

export function template(): z.ZodType<string> {
  return marked(z.string(), { part: 'template' });
}

/**
 * An expression that gives true or false. With `otherwise`, it is the test of one item in a list of branches, of which
 * the first that passes wins, and `otherwise` is the node's exit for when none does.
 */
export function predicate(options: Options<'predicate'> = {}): z.ZodType<string> {
  return marked(z.string(), { part: 'predicate', ...options });
}

/** An exit: a node id or a list of them. A step that leaves `withoutResult` applies no `outputMapping`. */
export function targets(options: Options<'targets'> = {}): z.ZodType<string[]> {
  const written = z.union([z.string(), z.array(z.string())], 'must be a node id or a list of node ids');
  const ids = written.transform((next) => (typeof next === 'string' ? [next] : next));
  return marked(ids, { part: 'targets', ...options });
}

/**
 * The name of something that a developer registered. With `resultKey`, the node calls it with its `inputMapping`, and
 * its answer is that key of the node's result. `versionKey` is the key of the node that may name a version of it.
 * `types` are those of its kind that the node takes, and `needs` has the key that the node must have for a type.
 */
export function capability(kind: string, options: Omit<Options<'capability'>, 'kind'> = {}): z.ZodType<string> {
  return marked(nameSchema, { part: 'capability', kind, ...options });
}

/** The id of a background node in the same graph. This node waits for it, and applies its `outputMapping`. */
export function awaited(): z.ZodType<string> {
  return marked(nameSchema, { part: 'awaited' });
}

/** Fields for a person to fill in. Their defaults are values. */
export function form(): z.ZodType<Fields> {
  return marked(formFieldsSchema, { part: 'form' });
}

/** The keys of any graph. Its nodes are read one at a time, so that a bad one hides nothing about the others. */
export const graphKeys = {
  stateSchema: stateSchema.optional(),
  nodes: z.array(jsonSchema),
  edges: z.array(z.strictObject({ from: z.string(), to: z.string() })).optional(),
};

/** A graph within the node, which it runs in passes. The node's type says what a pass gets in `passes`. */
export function body() {
  return marked(z.strictObject(graphKeys), { part: 'body' });
}
