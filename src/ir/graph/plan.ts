import type { Graph, Workflow } from '../workflow.js';
import { rankNodes } from './topology.js';

/** Raise it when a stored plan or checkpoint would mean something else, and keep running the old ones. */
export const PLAN_FORMAT = 1;

/**
 * Every choice that a checkpoint depends on. It is stored with the IR and never worked out again: under other ranks, a
 * waiting run would resume at the wrong node.
 */
export interface Plan {
  format: number;
  /** By the path of each graph, its node ids in rank order. */
  ranks: Record<string, string[]>;
}

export function planWorkflow(workflow: Workflow): Plan {
  const ranks = graphsIn(workflow.graph).map((graph) => [graph.path, rankNodes(graph).map((node) => node.id)] as const);
  return { format: PLAN_FORMAT, ranks: Object.fromEntries(ranks) };
}

function graphsIn(graph: Graph): Graph[] {
  return [graph, ...graph.nodes.flatMap((node) => (node.body ? graphsIn(node.body) : []))];
}
