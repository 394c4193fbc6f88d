import { ensure } from '../../base/ensure.js';
import type { Place } from '../findings.js';
import type { Language, NodeSpec } from '../node-spec.js';
import type { Change } from './change.js';
import { compareInputs } from './inputs.js';
import { type Side, type TraitsOf, meaningOf } from './meaning.js';
import { compareOrder } from './order.js';
import { compareOutputs } from './outputs.js';
import { compareFields, compareHeadings, compareNodes, compareStrays } from './structure.js';

const LEVELS = ['major', 'minor', 'patch'] as const;

/** How two IRs differ in meaning. Either may have any errors. */
export function diffWorkflows<Spec extends NodeSpec>(
  from: Side,
  to: Side,
  language: Language<Spec>,
  traitsOf: TraitsOf<Spec>,
): Change[] {
  const [before, after] = [meaningOf(from, language, traitsOf), meaningOf(to, language, traitsOf)];
  const edits = [compareHeadings, compareFields, compareNodes, compareStrays].flatMap((compare) =>
    compare(before, after),
  );
  const orders = [...after.graphs].flatMap(([loopId, graph]) => {
    const earlier = before.graphs.get(loopId);
    return earlier ? compareOrder(earlier.outline, graph, after, language) : [];
  });

  // What callers will notice is told with the edit that causes it, and by itself only where no one edit does.
  const findCause = causeAmong(edits);
  const noticed = [
    ...compareInputs(before.root, after.root).map((change) => ({ ...change, causes: [change] })),
    ...compareOutputs(before, after, language.limits),
  ];
  for (const { causes, ...change } of noticed) {
    const cause = findCause(causes);
    if (!cause) edits.push(change);
    else Object.assign(cause, { summary: `${cause.summary} ${change.summary}`, level: levelOf([cause, change]) });
  }
  return [...edits, ...orders];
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

function keyOf({ nodeId, path }: Place): string {
  return JSON.stringify([nodeId, path]);
}
