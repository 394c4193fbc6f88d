import type { Graph, GraphNode } from '../workflow.js';

/** A graph as numbers. Every list is indexed by rank, and holds ranks. */
export interface Topology {
  rankOf: ReadonlyMap<string, number>;
  /** Over all exits, each once. An edge to an equal or lower rank goes back. */
  successors: number[][];
  predecessors: number[][];
  /**
   * By head: the head, and whatever reaches one of its back edges without passing it. A cycle that holds a rank below
   * its head can be entered elsewhere than at the head, and is invalid.
   */
  cycles: ReadonlyMap<number, ReadonlySet<number>>;
}

/**
 * The nodes that a start reaches, in reverse postorder: a node comes after everything that leads forward to it, and
 * the branches of a fork keep the order of its `next`. A node's index here is its rank.
 */
export function rankNodes<Node extends GraphNode>(graph: Pick<Graph, 'path'> & { nodes: Node[] }): Node[] {
  const byId = new Map(graph.nodes.map((node) => [node.id, node]));
  const seen = new Set<Node>();
  const postorder: Node[] = [];
  const trail: { node?: Node; unvisited: Node[] }[] = [
    { unvisited: graph.nodes.filter((node) => node.spec.flow === 'start') },
  ];

  for (let top = trail.at(-1); top; top = trail.at(-1)) {
    const node = top.unvisited.pop();
    if (!node) {
      trail.pop();
      if (top.node) postorder.push(top.node);
    } else if (!seen.has(node)) {
      seen.add(node);
      trail.push({ node, unvisited: targetsOf(node).flatMap((id) => byId.get(id) ?? []) });
    }
  }
  return postorder.toReversed();
}

export function topologyOf(order: readonly GraphNode[]): Topology {
  const rankOf = new Map(order.map((node, rank) => [node.id, rank]));
  const successors = order.map((node) => targetsOf(node).flatMap((id) => rankOf.get(id) ?? []));
  const predecessors = order.map((): number[] => []);
  for (const [from, targets] of successors.entries()) for (const to of targets) predecessors[to]?.push(from);

  const cycles = new Map<number, Set<number>>();
  for (const [head, sources] of predecessors.entries()) {
    const tails = sources.filter((source) => source >= head);
    if (tails.length === 0) continue;
    const members = new Set([head, ...tails]);
    for (const member of members) {
      if (member !== head) for (const source of predecessors[member] ?? []) members.add(source);
    }
    cycles.set(head, members);
  }
  return { rankOf, successors, predecessors, cycles };
}

function targetsOf(node: GraphNode): string[] {
  return [...new Set([...node.exits.values()].flat())];
}
