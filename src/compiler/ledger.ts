import { ensure } from '../base/ensure.js';
import { StepError } from '../base/errors.js';
import { type Json, type JsonObject, own } from '../base/json.js';
import type { Field } from '../ir/field.js';
import { withoutSensitive } from '../ir/output-fields.js';
import { coerce } from '../ir/values/coerce.js';
import { type Cell, createCell } from './cell.js';
import type { Failure } from './failure.js';
import type { PlannedGraph, PlannedNode, Program } from './program.js';
import { ROOT_FRAME, type RunState, liveSteps, outerFrame, passPrefix, prefixOfPass } from './run-state.js';

/** What one step did to its run. It is a stored format. */
export type Entry = {
  reset?: string[];
  writes?: JsonObject;
  /** Its share of the frame's output. */
  yields?: JsonObject | 'state';
  /** Its failure ended the frame. */
  fails?: true;
  keeps?: Kept;
};

/** How a background step ended, for the step that waits for it. */
export type Kept = { input: Json; result: Json } | { error: Failure };

/** Where in a run something is seen from. */
export interface Viewpoint {
  frame: string;
  graph: PlannedGraph;
}

interface Share {
  listed: number;
  yields: JsonObject | 'state';
}

/**
 * The values of a run: the sum of its input and its steps' entries. Nothing else stores them, so a run that resumes and
 * a trace that shows the state before a step both rebuild a ledger, and cannot disagree.
 */
export class Ledger {
  readonly #cells = new Map<string, Map<string, Cell>>();
  /** By loop, then by frame. A pass's output outlives the pass, until its loop ends. */
  readonly #outputs = new Map<string, Map<string, Share[] | 'failed'>>();
  /** By frame, then by position. */
  readonly #kept = new Map<string, Map<string, Kept>>();

  constructor(
    private readonly program: Program,
    private readonly input: JsonObject,
  ) {}

  apply(node: PlannedNode, frame: string, position: readonly number[], entry: Entry): void {
    const from = { frame, graph: node.graph };
    for (const name of entry.reset ?? []) {
      this.#cell(from, name).reset(position, defaultOf(fieldIn(node.graph, name), name));
    }
    for (const [name, value] of Object.entries(entry.writes ?? {})) this.#cell(from, name).write(position, value);
    if (entry.keeps) ensure(this.#kept, frame, () => new Map()).set(position.join(), entry.keeps);

    if (!entry.fails && !entry.yields) return;
    const outputs = ensure(this.#outputs, prefixOfPass(frame), () => new Map());
    const shares = ensure(outputs, frame, () => []);
    if (entry.fails) outputs.set(frame, 'failed');
    else if (entry.yields && shares !== 'failed') shares.push({ listed: node.listed, yields: entry.yields });
  }

  keptBy({ frame, position }: { frame: string; position: readonly number[] }): Kept | undefined {
    return this.#kept.get(frame)?.get(position.join());
  }

  /** The named fields that have a value. */
  read(from: Viewpoint, names: Iterable<string> | 'all'): JsonObject {
    return Object.fromEntries(
      [...(names === 'all' ? namesIn(from.graph) : names)].flatMap((name) => {
        const value = this.#cell(from, name).read();
        return value === undefined ? [] : [[name, value]];
      }),
    );
  }

  /** The same for a trace, which has to be readable without the fields whose reducer fails or is missing. */
  readForTrace(from: Viewpoint, names: Iterable<string> | 'all'): JsonObject {
    return Object.fromEntries(
      [...(names === 'all' ? namesIn(from.graph) : names)].flatMap((name) => {
        try {
          return Object.entries(this.read(from, [name]));
        } catch (error) {
          if (error instanceof StepError) return [];
          throw error;
        }
      }),
    );
  }

  resolveYield(from: Viewpoint, yields: JsonObject | 'state'): JsonObject {
    if (yields !== 'state') return yields;
    if (from.graph.outer) return {};
    return Object.fromEntries(
      Object.entries(this.read(from, 'all')).flatMap(([name, value]) => {
        const open = withoutSensitive(value, from.graph.fields.get(name));
        return open === undefined ? [] : [[name, open]];
      }),
    );
  }

  /** The shares of a frame's ends, merged in the order of the document. Undefined for a frame that failed. */
  outputOf(from: Viewpoint): JsonObject | undefined {
    const shares = this.#outputs.get(prefixOfPass(from.frame))?.get(from.frame) ?? [];
    if (shares === 'failed') return undefined;
    const ordered = shares.toSorted((a, b) => a.listed - b.listed);
    return Object.fromEntries(ordered.flatMap(({ yields }) => Object.entries(this.resolveYield(from, yields))));
  }

  forgetPass(frame: string): void {
    this.#cells.delete(frame);
    this.#kept.delete(frame);
  }

  forgetLoop(prefix: string): void {
    this.#outputs.delete(prefix);
  }

  /** Forgets the passes and loops that are over, so that rebuilding a long run takes no more memory than running it. */
  keepOnly(state: RunState): void {
    const loops = new Set([ROOT_FRAME, ...liveSteps(state).map(passPrefix)]);
    for (const frame of [...this.#cells.keys(), ...this.#kept.keys()]) if (!state.frames[frame]) this.forgetPass(frame);
    for (const prefix of this.#outputs.keys()) if (!loops.has(prefix)) this.forgetLoop(prefix);
  }

  #cell({ frame, graph }: Viewpoint, name: string): Cell {
    if (graph.outer && !graph.fields.has(name))
      return this.#cell({ frame: outerFrame(frame), graph: graph.outer }, name);
    const cells = ensure(this.#cells, frame, () => new Map<string, Cell>());
    return ensure(cells, name, () => {
      const field = fieldIn(graph, name);
      const given = graph.outer ? undefined : own(this.input, name);
      const reducer = this.program.language.reducers.get(field.reducer ?? 'replace');
      return createCell(given === undefined ? defaultOf(field, name) : given, reducer);
    });
  }
}

/** The field that a name means in a graph: its own, or else that of the nearest graph around it. */
export function fieldIn(graph: PlannedGraph, name: string): Field {
  return graph.fields.get(name) ?? (graph.outer ? fieldIn(graph.outer, name) : { type: 'any' });
}

function namesIn(graph: PlannedGraph): Set<string> {
  return new Set([...(graph.outer ? namesIn(graph.outer) : []), ...graph.fields.keys()]);
}

function defaultOf(field: Field, name: string): Json | undefined {
  return field.default === undefined || field.default === null ? field.default : coerce(field.default, field, name);
}
