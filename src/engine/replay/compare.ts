import { required } from '../../base/required.js';
import type { PlannedNode } from '../../compiler/program.js';
import { keyOfPlace } from '../../compiler/recorded-step.js';
import { passesIn } from '../../compiler/run-state.js';
import { deepEquals } from '../../ir/values/compare.js';
import { replyOf } from '../journal/replies.js';
import type { LoadedProgram } from '../programs.js';
import { looksOutside, signatureOf } from '../recordings/nodes.js';
import { type Recording, hasEnded } from '../recordings/recording.js';
import type { Place, Rehearsal, RehearsedStep } from '../rehearsal/rehearsal.js';
import type { Past } from './read-past.js';

/** Where a rehearsal first differs from the run in one respect. The reason holds none of the run's values. */
export interface Parting extends Place {
  /** The ids of the nodes whose children it is in, outermost first. */
  within: string[];
  reason: string;
}

/** The first difference of each kind. A `value` matters only if the ending differs, and a `reply` in any case. */
type Partings = Partial<Record<'path' | 'call' | 'value' | 'reply', Parting>>;

export function compare(
  past: Past,
  top: Rehearsal,
  draft: LoadedProgram,
  programOf: Map<number, LoadedProgram>,
): Partings {
  const found: Partings = {};

  function walk({ steps, status }: Rehearsal, scope: number, program: LoadedProgram, within: string[]): void {
    const { program: old, recordings } = required(past.scopes[scope]);
    const unmet = new Map(recordings.map((recording) => [keyOfPlace(recording.place), recording]));
    const note = (kind: keyof Partings, { nodeId, iteration, visit }: Place, reason: string | undefined) => {
      // What comes after a missing answer may be due to nothing but that.
      if (reason && !found.call) found[kind] ??= { nodeId, iteration, visit, within, reason };
    };

    for (const step of steps) {
      if (step.status === 'SKIPPED' || step.status === 'TERMINATED') continue;
      const key = keyOf(step, steps);
      const node = required(program.nodes.get(step.nodeId));
      const [recording, before] = [unmet.get(key), old.nodes.get(step.nodeId)];
      unmet.delete(key);
      const child = recording?.child && programOf.get(recording.child.scope);
      if (step.child && recording?.child && child) walk(step.child, recording.child.scope, child, [...within, node.id]);

      if (before && !recording) note('path', step, `"${node.id}" would run here, and did not in the run.`);
      if (before && recording) note('path', step, otherExit(recording, before, step, node));
      if (step.status === 'UNANSWERED') note('call', step, whyLive(recording, node));
      const said = before && recording?.status === 'COMPLETED' ? replyOf(before, recording) : '';
      const says = step.status === 'COMPLETED' ? replyOf(node, { input: step.input, outcome: step }) : '';
      if (said !== says) note('reply', step, `"${node.id}" would give another reply.`);
      if (recording && !hasSameValues(recording, step))
        note('value', step, `"${node.id}" would work out another value.`);
    }

    if (status === 'UNANSWERED') return;
    for (const recording of unmet.values()) {
      const { nodeId, visit } = required(recording.place.at(-1));
      const before = required(old.nodes.get(nodeId));
      const place = { nodeId, visit, iteration: recording.place.flatMap(({ pass }) => pass ?? []) };
      if (!hasEnded(recording)) continue;
      // Taking out a step that only works out values leaves the path as it is.
      const kind = program.nodes.has(nodeId) || looksOutside(before) ? 'path' : replyOf(before, recording) && 'reply';
      if (kind) note(kind, place, `"${nodeId}" ran here, and would not any more.`);
    }
  }

  walk(top, 0, draft, []);
  return found;
}

function keyOf({ frame, nodeId, visit }: RehearsedStep, steps: RehearsedStep[]): string {
  const around = passesIn(frame).map(({ loop, ...pass }) => ({ ...required(steps[loop - 1]), ...pass }));
  return keyOfPlace([...around, { nodeId, visit }]);
}

/** Reordering branches renames an exit, and inserting a node changes where it leads. Neither is another decision. */
function otherExit(recording: Recording, before: PlannedNode, step: RehearsedStep, node: PlannedNode) {
  if (!hasEnded(recording) || (step.status !== 'COMPLETED' && step.status !== 'FAILED')) return undefined;
  const [went, goes] = [before.exits.get(recording.exit ?? '') ?? [], node.exits.get(step.exit ?? '') ?? []];
  const isReordered = recording.exit?.includes('/') && went.every((id) => otherTargets(node, step.exit).has(id));
  const sameExit = recording.exit === (step.exit ?? null) && !isReordered;
  if (sameExit || deepEquals(went.toSorted(), goes.toSorted())) return undefined;
  const way = (ids: string[], code?: string | null) =>
    ids.length > 0
      ? `go on to ${ids.map((id) => `"${id}"`).join(' and ')}`
      : code
        ? `fail with ${code}`
        : 'end its path';
  return `"${node.id}" would ${way(goes, step.error?.code)}, and not ${way(went, recording.errorCode)} as in the run.`;
}

function otherTargets({ exits }: PlannedNode, taken: string | undefined): Set<string> {
  return new Set([...exits].flatMap(([exit, ids]) => (exit === taken ? [] : ids)));
}

function whyLive(recording: Recording | undefined, node: PlannedNode): string {
  if (recording?.input === undefined) return `"${node.id}" has no result on record here.`;
  if (!hasEnded(recording)) return `"${node.id}" was cut short in the run, so it has no result on record.`;
  return recording.signature === signatureOf(node)
    ? `"${node.id}" would be given another input than in the run.`
    : `"${node.id}" has changed in a way that bears on its result.`;
}

function hasSameValues({ outcome }: Recording, { output, error }: RehearsedStep): boolean {
  return deepEquals(outcome?.output ?? null, output ?? null) && deepEquals(outcome?.error ?? null, error ?? null);
}
