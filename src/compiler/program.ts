import { DEFAULT_MAX_VISITS } from '../ir/document.js';
import type { Field } from '../ir/field.js';
import { PLAN_FORMAT, type Plan } from '../ir/graph/plan.js';
import type { Language } from '../ir/node-spec.js';
import type { Graph, GraphNode, Workflow } from '../ir/workflow.js';
import type { NodeType } from '../nodes/node-type.js';
import { required } from '../base/required.js';
import { type Routes, routesOf } from './routes.js';

/** A checked workflow laid out by its plan. It holds nothing of any run, so all runs of a version share one. */
export interface Program {
  workflow: Workflow<NodeType>;
  language: Language<NodeType>;
  /** The workflow's own graph first, then the bodies of its loops. */
  graphs: PlannedGraph[];
  nodes: ReadonlyMap<string, PlannedNode>;
}

export interface PlannedGraph extends Routes {
  index: number;
  fields: ReadonlyMap<string, Field>;
  /** By rank. */
  nodes: PlannedNode[];
  outer?: PlannedGraph;
}

export interface PlannedNode extends Omit<GraphNode<NodeType>, 'body'> {
  graph: PlannedGraph;
  rank: number;
  /** Its place in the document's list, which is the order in which outputs merge. */
  listed: number;
  maxVisits: number;
  body?: PlannedGraph;
}

/** The fault lies with this process and not with the run, which is left for another. */
export class NotRunnableHere extends Error {}

export function compileProgram(workflow: Workflow<NodeType>, plan: Plan, language: Language<NodeType>): Program {
  if (plan.format !== PLAN_FORMAT) {
    throw new NotRunnableHere(`The workflow has a plan of format ${plan.format}, which only a newer Weft can run.`);
  }
  const graphs: PlannedGraph[] = [];
  const nodes = new Map<string, PlannedNode>();

  function layOut(source: Graph<NodeType>, outer?: PlannedGraph): PlannedGraph {
    const listed = new Map(source.nodes.map((node, index) => [node.id, index]));
    const order = required(plan.ranks[source.path]).map((id) => required(source.nodes[required(listed.get(id))]));
    const graph: PlannedGraph = { ...routesOf(order), index: graphs.length, fields: source.fields, nodes: [], outer };
    graphs.push(graph);
    const cycleLimits = visitLimitsByCycle(order, graph);

    graph.nodes = order.map((node, rank) => ({
      ...node,
      graph,
      rank,
      listed: required(listed.get(node.id)),
      maxVisits:
        node.config.maxVisits ??
        Math.max(DEFAULT_MAX_VISITS, ...required(graph.routes[rank]).heads.map((head) => cycleLimits.get(head) ?? 0)),
      body: node.body && layOut(node.body, graph),
    }));
    for (const node of graph.nodes) nodes.set(node.id, node);
    return graph;
  }

  layOut(workflow.graph);
  return { workflow, language, graphs, nodes };
}

/** Raising `maxVisits` on one node of a cycle would be of no use if its neighbours kept the default. */
function visitLimitsByCycle(order: readonly GraphNode[], { cycles }: Routes): Map<number, number> {
  const limitOf = (rank: number) => order[rank]?.config.maxVisits ?? 0;
  return new Map([...cycles].map(([head, members]) => [head, Math.max(...[...members].map(limitOf))]));
}
