import type { z } from 'zod';
import type { Json } from '../base/json.js';
import type { Limits } from '../base/limits.js';
import type { Diagnostic } from './diagnostic.js';
import type { Field, Fields } from './field.js';
import type { Reducer } from './reducers.js';

/**
 * What the language knows of a node type. What a node reads, writes, names and leads to is found by walking `config`,
 * whose keys are built from the schemas in `parts.ts`, so no check asks for a type's name.
 */
export interface NodeSpec<Config = unknown> {
  type: string;
  description: string;
  /** A strict object of the type's own keys. The keys that every node has are added to it. */
  config: z.ZodType<Config>;
  /**
   * A `start` is where a graph begins. A node that `choose`s leaves by exits of its own, and an `end` by none, so
   * neither has `next`. Any other node goes on to `next`.
   */
  flow?: 'start' | 'choose' | 'end';
  /** The keys of its result. A type that has a result also has `outputMapping`. */
  result?: Fields | ((config: Config) => Fields);
  /** Its share of the output, if it gives one: named keys or the state's, and whether it ends the run with that alone. */
  output?(config: Config): { keys: string[] | 'state'; alone: boolean } | undefined;
  /**
   * For a type with a `body`: the fields that each pass is given, and whether passes can run at the same time. `typeOf`
   * says what the state's declarations promise of a value.
   */
  passes?(config: Config, typeOf: (value: Json) => Field): { fields: Fields; concurrent: boolean };
  /** Whether the flow goes on as soon as a step has begun. Its result is then for a node that has it as `awaited`. */
  background?(config: Config): boolean;
  /** Problems that only this type can see. Each `path` is relative to the node. */
  check?(config: Config, context: { inBody: boolean; mocked: boolean; limits: Limits }): NodeProblem[];
  /** For a type that is off until a tenant turns it on: the setting that does, and the error until then. */
  optIn?: { setting: string; refusal: Pick<Diagnostic, 'code' | 'message' | 'hint'> };
}

export type NodeProblem = Omit<Diagnostic, 'nodeId'>;

/** The language as one deployment speaks it: the built-in node types and reducers, and those of its plugins. */
export interface Language<Spec extends NodeSpec = NodeSpec> {
  nodeTypes: ReadonlyMap<string, Spec>;
  reducers: ReadonlyMap<string, Reducer>;
  limits: Limits;
}

/** For reading an IR that met the limits when it was stored. Lowering one later must not make it unreadable. */
export function forStored<Spec extends NodeSpec>(language: Language<Spec>): Language<Spec> {
  return { ...language, limits: { ...language.limits, irBytes: Infinity, irNodes: Infinity, irDepth: Infinity } };
}
