import type { Json, JsonObject } from '../../base/json.js';
import type { Limits } from '../../base/limits.js';
import type { Field } from '../../ir/field.js';
import type { Block, Canvas } from './canvas.js';
import type { Claim } from './names.js';

/** A node of the IR. Keys that are undefined are left out. */
export type IrNode = { id: string; type: string; [key: string]: Json | undefined };

/** Where the state holds one of Dify's variables: a field, and any keys within it. */
export interface Variable {
  keys: [string, ...string[]];
  type: Field;
  /** Its value, if no run can change it. */
  constant?: Json;
}

export type Variables = Map<string, Variable>;

export interface Notice {
  code: 'IMPORT_CHANGED' | 'IMPORT_CREDENTIAL';
  nodeId?: string;
  message: string;
  hint: string;
}

/** What is shared by the translation of a whole export. */
export interface Draft {
  limits: Limits;
  canvas: Canvas;
  chat: boolean;
  takesFiles: boolean;
  claimId: Claim;
  claimField: Claim;
  notices: Notice[];
  /** The id in the IR of each node on the canvas that has been translated. */
  placed: Map<string, string>;
  /** The variables of a node that any node names. */
  namesRead(id: string): ReadonlySet<string>;
  /** An input, or a system, environment or conversation variable. */
  global(namespace: string, name: string): Variable | undefined;
}

/** What the translation of one node can ask and do. */
export interface Step {
  draft: Draft;
  block: Block;
  /** The id of the node of the IR that does its main work. */
  id: string;
  /** An id for a further one. */
  idFor(role: string): string;
  /** Undefined, with a warning, for a variable that has no value at this node. */
  read(selector: string[]): Variable | undefined;
  isRead(name: string): boolean;
  /** Makes a field for one of its variables. */
  declare(name: string, type: Field): Variable;
  /** Declares those of its variables that are read, and gives their values by field. */
  gives(outputs: Record<string, [Field, Json]>): JsonObject;
  /** Makes a field that only its own nodes use. */
  scratch(role: string, type: Field): string;
  next(handle?: string): string[];
  warn(message: string, hint: string): void;
  /** Translates the nodes within it. */
  body(options: BodyOptions): JsonObject;
}

export interface BodyOptions {
  /** Its own variables, as its body sees them. */
  variables: Variables;
  fields?: Record<string, Field>;
  /** The nodes that every path of a pass ends in. */
  closing: Translator;
  /** What a `loop-end` becomes. */
  leaving?: Translator;
}

/** The nodes run one after another, and the last goes on to `step.next()`, unless they have exits of their own. */
export type Translator = (step: Step) => IrNode[];
