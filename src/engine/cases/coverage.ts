import { ensure } from '../../base/ensure.js';
import { type Json, isJsonObject } from '../../base/json.js';
import type { PlannedNode, Program } from '../../compiler/program.js';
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
  if (!node || [...node.exits.keys()].every((exit) => exit === 'next')) return [];
  const goesOn = node.spec.flow !== 'choose' && node.spec.flow !== 'end';
  const exits = new Map<string, string[]>([...(goesOn ? [['next', []] as [string, string[]]] : []), ...node.exits]);
  return [...exits].map(([exit, next]) => ({ exit, label: LABELS.get(exit) ?? labelAt(node, exit), next }));
}

/** An exit is named by its path in the node, and whatever holds it says when it is taken. */
function labelAt({ config }: PlannedNode, exit: string): string {
  const [list = '', index = ''] = exit.split('/');
  const items = Reflect.get(config, list) as Json | undefined;
  const holder = Array.isArray(items) ? items[Number(index)] : undefined;
  const label = isJsonObject(holder) ? (holder.when ?? holder.name) : undefined;
  return typeof label === 'string' ? label : exit;
}
