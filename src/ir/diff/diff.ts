import { ensure } from '../../base/ensure.js';
import type { Place } from '../findings.js';
import type { Language, NodeSpec } from '../node-spec.js';
import type { Change } from './change.js';
import { compareInputs } from './inputs.js';
import { type Meaning, type Side, type TraitsOf, meaningOf } from './meaning.js';
import { compareOrder } from './order.js';
import { type OutputChange, compareOutputs } from './outputs.js';
import { compareFields, compareHeadings, compareNodes, compareStrays } from './structure.js';

const LEVELS = ['major', 'minor', 'patch'] as const;

/** Work that yields wherever it may be paused. No stage takes much longer than checking one of the IRs. */
export type Staged<Result> = Generator<void, Result>;

/** How two IRs differ in meaning. Either may have any errors. */
export function* diffWorkflows<Spec extends NodeSpec>(
  sides: [Side, Side],
  language: Language<Spec>,
  traitsOf: TraitsOf<Spec>,
): Staged<Change[]> {
  const [before, after] = yield* readSides(sides, language, traitsOf);
  const found: Change[][] = [];
  for (const compare of [compareHeadings, compareFields, compareNodes, compareStrays]) {
    found.push(compare(before, after));
    yield;
  }
  const edits = found.flat();

  // What callers will notice is told with the edit that causes it, and by itself only where no one edit does.
  const findCause = causeAmong(edits);
  for (const { causes, ...change } of yield* compareContracts(before, after, language)) {
    const cause = findCause(causes);
    if (!cause) edits.push(change);
    else Object.assign(cause, { summary: `${cause.summary} ${change.summary}`, level: levelOf([cause, change]) });
    yield;
  }

  for (const [loopId, graph] of after.graphs) {
    const earlier = before.graphs.get(loopId);
    if (earlier) edits.push(...compareOrder(earlier.outline, graph, after, language));
    yield;
  }
  return edits;
}

/** Only what the later IR does that breaks the callers of the earlier one. */
export function* findBreaks<Spec extends NodeSpec>(
  sides: [Side, Side],
  language: Language<Spec>,
  traitsOf: TraitsOf<Spec>,
): Staged<Change[]> {
  const [before, after] = yield* readSides(sides, language, traitsOf);
  return (yield* compareContracts(before, after, language)).filter(({ level }) => level === 'major');
}

function* readSides<Spec extends NodeSpec>(
  [from, to]: [Side, Side],
  language: Language<Spec>,
  traitsOf: TraitsOf<Spec>,
): Staged<[Meaning, Meaning]> {
  const before = meaningOf(from, language, traitsOf);
  yield;
  const after = meaningOf(to, language, traitsOf);
  yield;
  return [before, after];
}

function* compareContracts(before: Meaning, after: Meaning, { limits }: Language): Staged<OutputChange[]> {
  yield;
  const inputs = compareInputs(before.root, after.root).map((change) => ({ ...change, causes: [change] }));
  yield;
  return [...inputs, ...compareOutputs(before, after, limits)];
}

/** The highest of their levels. Undefined if there are no changes. */
export function levelOf(changes: readonly Change[]): Change['level'] | undefined {
  return LEVELS.find((level) => changes.some((change) => change.level === level));
}

/** Finds the edit at one of some places, or else the only edit within the first of them. */
function causeAmong(edits: Change[]): (places: Place[]) => Change | undefined {
  const at = new Map(edits.map((edit) => [keyOf(edit), edit]));
  const within = new Map<string, Change[]>();
  for (const edit of edits) {
    for (const { index } of edit.path.matchAll(/\//g)) {
      ensure(within, keyOf({ nodeId: edit.nodeId, path: edit.path.slice(0, index) }), () => []).push(edit);
    }
  }
  return (places) => {
    const keys = places.map(keyOf);
    const inside = within.get(keys[0] ?? '') ?? [];
    return keys.map((key) => at.get(key)).find(Boolean) ?? (inside.length === 1 ? inside[0] : undefined);
  };
}

function keyOf({ nodeId = '', path }: Place): string {
  return `${nodeId.length}:${nodeId}${path}`;
}
