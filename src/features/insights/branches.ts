import type { Json } from '../../base/json.js';
import { choicesOf, holderOf } from '../../ir/choices.js';
import { tokenize } from '../../ir/values/expression-tokens.js';
import type { ExitCount, Tally } from './count-steps.js';
import { rate } from './nodes.js';
import type { Node, Versions } from './versions.js';

const KINDS = {
  next: 'NEXT',
  defaultNext: 'DEFAULT',
  rejectNext: 'REJECTION',
  timeoutNext: 'TIMEOUT',
  errorNext: 'ERROR',
} as const;

interface Branch {
  /** The same in every version that has the branch, wherever it stands in its list. */
  key: string;
  exit: string;
  kind: (typeof KINDS)[keyof typeof KINDS] | 'CONDITION' | 'INTENT' | 'OTHER';
  label: string | null;
}

export interface BranchInsight extends Branch {
  nodeId: string;
  current: boolean;
  taken: number;
  /** The steps of its node in the versions that have the branch, and the runs that they were in. */
  of: number;
  runs: number;
  rate: number | null;
}

/** Every branch of the current version, and then those of other versions whose node has run there. */
export function describeBranches({ programs, currentId }: Versions, tallies: Tally[], exits: ExitCount[]) {
  const reached = new Map(tallies.map((tally) => [JSON.stringify([tally.programId, tally.nodeId]), tally]));
  const taken = new Map(exits.map((row) => [JSON.stringify([row.programId, row.nodeId, row.exit]), row.steps]));
  const insights = new Map<string, BranchInsight>();

  for (const [programId, { nodes }] of programs) {
    const current = programId === currentId;
    for (const [nodeId, node] of nodes) {
      const { steps = 0, runs = 0 } = reached.get(JSON.stringify([programId, nodeId])) ?? {};
      for (const branch of current || steps > 0 ? branchesOf(node) : []) {
        const insight = insights.get(branch.key) ?? { ...branch, nodeId, current, taken: 0, of: 0, runs: 0, rate: 0 };
        insight.taken += taken.get(JSON.stringify([programId, nodeId, branch.exit])) ?? 0;
        insight.of += steps;
        insight.runs += runs;
        insight.rate = rate(insight.taken, insight.of);
        insights.set(branch.key, insight);
      }
    }
  }
  return [...insights.values()];
}

function branchesOf(node: Node): Branch[] {
  const keys = new Set<string>();
  return choicesOf(node).map((exit) => {
    const { meaning, ...branch } = identify(node, exit);
    const meant = JSON.stringify([node.id, branch.kind, meaning]);
    // A test that is written twice is two branches, of which the second is never taken.
    const key = keys.has(meant) ? meant + exit : meant;
    keys.add(key);
    return { ...branch, exit, key };
  });
}

/** An item of a list is known by its test or its name, and any other exit by its path. */
function identify({ spec, config }: Node, exit: string): Pick<Branch, 'kind' | 'label'> & { meaning: Json } {
  if (Object.hasOwn(KINDS, exit)) return { kind: KINDS[exit as keyof typeof KINDS], label: null, meaning: null };
  const holder = holderOf({ config }, exit);
  if (!holder) return { kind: 'OTHER', label: null, meaning: exit };

  const { list, item, key: last, label } = holder;
  if (spec.type === 'condition') return { kind: 'CONDITION', label, meaning: withoutSpaces(label ?? '') };
  const itself = label ?? Object.entries(item).filter(([key]) => key !== last);
  return { kind: spec.type === 'intent' ? 'INTENT' : 'OTHER', label, meaning: [list, last, itself] };
}

function withoutSpaces(expression: string): string[] {
  return tokenize(expression).flatMap(({ text }) => text.trim() || []);
}
