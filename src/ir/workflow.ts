import type { JsonObject } from '../base/json.js';
import type { Field } from './field.js';
import type { NodeSpec } from './node-spec.js';

/** An IR once its shape is known to be right: what the checks and the compiler work from. */
export interface Workflow<Spec extends NodeSpec = NodeSpec> {
  id: string;
  name: string;
  version?: string;
  limits: { maxSteps?: number; timeoutMs?: number };
  graph: Graph<Spec>;
}

/** The workflow's own nodes, or the body of a loop. */
export interface Graph<Spec extends NodeSpec = NodeSpec> {
  /** A JSON Pointer to the object that holds its `nodes`. */
  path: string;
  /**
   * The fields that live here: the declared ones, then those that nodes write without declaring them, as `any`. In a
   * body they include its item and index, and they start empty in each pass.
   */
  fields: ReadonlyMap<string, Field>;
  /** In the order of the document. */
  nodes: GraphNode<Spec>[];
}

export interface GraphNode<Spec extends NodeSpec = NodeSpec> {
  id: string;
  path: string;
  spec: Spec;
  /** The node as written, with its defaults: the keys of every node, and its type's own. */
  config: NodeKeys;
  /**
   * Node ids by exit. An exit is named by its path in the node, such as `next`, `errorNext` or `branches/0/next`, and
   * is here only if it is written. `next` includes the entries of `edges`.
   */
  exits: ReadonlyMap<string, string[]>;
  /** The fields that anything in its config reads from the state, `sys` among them. A body's reads are its own. */
  reads: ReadonlySet<string> | 'all';
  /** The fields that its config sets, or puts back to their defaults. A body's writes are its own. */
  writes: readonly { field: string; resets: boolean }[];
  /** The flow does not wait for its steps, and its `outputMapping` applies at a node that does. */
  background: boolean;
  /** The id of the background node that it waits for. */
  awaits?: string;
  body?: Graph<Spec>;
}

/** The keys that mean the same on every node that has them. */
export interface NodeKeys {
  id: string;
  type?: string;
  name?: string;
  join?: 'any' | 'all' | 'first';
  maxVisits?: number;
  timeoutMs?: number;
  retry?: { maxAttempts?: number; backoffMs?: number; on?: (string | number)[] };
  idempotent?: boolean;
  inputMapping?: JsonObject;
  outputMapping?: JsonObject;
  errorMapping?: JsonObject;
}
