import { type Json, type JsonObject, mapValues } from '../../../base/json.js';
import { required } from '../../../base/required.js';
import type { Failure } from '../../../compiler/failure.js';
import type { EventType } from '../../../db/database.js';
import { type Cover, WHOLE, coveredLeaves, partOf } from './cover.js';
import type { Family } from './learn-values.js';
import { type TextStream, knownIn, maskStream, maskText, maskValue, withholdStream } from './mask.js';
import { coverOfValue } from './source-covers.js';

export type RunMask = ReturnType<typeof createRunMask>;

/** Masks each thing that the trace of one run shows. */
export function createRunMask({ covers, known }: Family, programId: string) {
  const { nodes, graphs, language } = required(covers.programs.get(programId));
  const top = required(graphs[0]);
  const nodeOf = (nodeId: string) => required(nodes.get(nodeId));
  const stepOf = (nodeId: string) => required(covers.steps.get(nodeOf(nodeId)));
  const stateAt = (nodeId: string) => covers.stateOf(nodeOf(nodeId).graph);
  const maskMembers = (object: JsonObject, cover: Cover | undefined) =>
    mapValues(object, (value, key) => maskValue(value, partOf(cover, key), known));
  const produces = (nodeId: string) => covers.origins.get(nodeOf(nodeId)) !== undefined;

  return {
    runInput: (input: JsonObject) => maskMembers(input, covers.stateOf(top)),
    /** A child's output goes to its parent, so here it is only part of a trace. */
    childOutput: (output: JsonObject) => maskMembers(output, covers.endOf(top).output),
    /** What an end names is the answer to the caller, and is left as it is. */
    runOutput(output: JsonObject): JsonObject {
      const shares = [...nodes.values()].flatMap(({ spec, config, graph }) => {
        const share = spec.output?.(config);
        return share && share.keys !== 'state' && (graph === top || share.alone) ? share.keys : [];
      });
      const named = new Set(shares);
      return mapValues(output, (value, key) => (named.has(key) ? value : maskValue(value, undefined, known)));
    },
    failure(failure: Failure): Failure {
      const cover = failure.nodeId === null ? undefined : stepOf(failure.nodeId).message;
      const hint = failure.hint && maskText(failure.hint, undefined, known);
      return { ...failure, message: maskText(failure.message, cover, known), hint };
    },
    input: (nodeId: string, input: Json) => maskValue(input, stepOf(nodeId).input, known),
    request: (nodeId: string, request: JsonObject) => maskMembers(request, stepOf(nodeId).input),
    /** For texts that came from somewhere in one key of a step's input. */
    names: (nodeId: string, key: string, names: string[]) =>
      names.map((name) => maskText(name, partOf(stepOf(nodeId).input, key) && WHOLE, known)),
    output: (nodeId: string, output: Json) => maskValue(output, stepOf(nodeId).output, known),
    state: (nodeId: string, state: JsonObject) => maskMembers(state, stateAt(nodeId)),
    field: (nodeId: string, field: string, value: Json) => maskValue(value, partOf(stateAt(nodeId), field), known),
    branchValues(nodeId: string, values: JsonObject): JsonObject {
      const scope = { root: stateAt(nodeId), names: undefined, limits: language.limits };
      return mapValues(values, (value, path) => maskValue(value, coverOfValue(path, scope), known));
    },
    /** What a user wrote, which no field covers. */
    text: (text: string) => maskText(text, undefined, known),
    /** What another run has to know to mask these values, since it will not see where they came from. */
    secretsIn: (values: JsonObject) => [
      ...new Set([...coveredLeaves(values, WHOLE)].flatMap((leaf) => knownIn(String(leaf), known))),
    ],
    reply(nodeId: string, text: string): string {
      const { spec, config } = nodeOf(nodeId);
      const { side, key } = required(spec.replyAt?.(config));
      return text && maskText(text, partOf(stepOf(nodeId)[side], key), known);
    },
    eventText(nodeId: string, type: EventType, text: string): string {
      if (type === 'BRANCH_TAKEN') return text;
      if (type === 'TOKEN') return maskText(text, undefined, known);
      // Progress may tell of a value before the step has given it.
      return maskText(text, type !== 'STEP_RETRYING' && produces(nodeId) ? WHOLE : stepOf(nodeId).message, known);
    },
    /** For writing a model's tokens, which can no longer be masked once a value is split over events. */
    tokens(nodeId: string): TextStream | undefined {
      if (produces(nodeId)) return withholdStream();
      return known.size > 0 ? maskStream(stepOf(nodeId).message, known) : undefined;
    },
  };
}
