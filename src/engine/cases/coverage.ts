import { ensure } from '../../base/ensure.js';
import type { PlannedNode, Program } from '../../compiler/program.js';
import { choicesOf, holderOf } from '../../ir/choices.js';
import type { CaseResult } from './run-case.js';

const LABELS = new Map([
  ['next', 'it goes on'],
  ['defaultNext', 'otherwise'],
  ['errorNext', 'it fails'],
  ['rejectNext', 'it is rejected'],
  ['timeoutNext', 'it is late'],
]);

export interface Branch {
  nodeId: string;
  exit: string;
  /** When it is taken: a condition's test, an intent's name or a few words. */
  label: string;
  next: string[];
  /** The names of the cases that took it. */
  cases: string[];
}

/** Each way out of each node that has a choice, in the order of the document. A child's branches are its own. */
export function coverageOf({ workflow, nodes }: Program, results: CaseResult[]): Branch[] {
  const takers = new Map<string, Set<string>>();
  const keyOf = (nodeId: string, exit?: string) => JSON.stringify([nodeId, exit]);
  for (const { name, rehearsal } of results) {
    for (const { nodeId, exit } of rehearsal?.steps ?? [])
      ensure(takers, keyOf(nodeId, exit), () => new Set()).add(name);
  }

  const branchesIn = (graph: typeof workflow.graph): Branch[] =>
    graph.nodes.flatMap(({ id: nodeId, body }) => [
      ...exitsOf(nodes.get(nodeId)).map((branch) => {
        return { ...branch, nodeId, cases: [...(takers.get(keyOf(nodeId, branch.exit)) ?? [])] };
      }),
      ...(body ? branchesIn(body) : []),
    ]);
  return branchesIn(workflow.graph);
}

function exitsOf(node: PlannedNode | undefined): Pick<Branch, 'exit' | 'label' | 'next'>[] {
  if (!node) return [];
  return choicesOf(node).map((exit) => {
    return { exit, label: LABELS.get(exit) ?? holderOf(node, exit)?.label ?? exit, next: node.exits.get(exit) ?? [] };
  });
}
