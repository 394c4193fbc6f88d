import { hasNext } from '../document.js';
import { quote, within } from '../findings.js';
import type { Outline, OutlineNode, Parsing } from '../parsing/outline.js';

const MOST_NODES_AT_EASE = 30;

/** Every node lies on a path from a start, and says where that path goes next. */
export function checkPaths(outline: Outline, parsing: Parsing): void {
  const { findings, doubts } = parsing;
  const starts = outline.nodes.filter(({ spec }) => spec.flow === 'start');
  const list = within(outline, 'nodes');

  if (starts.length > 0) checkReach(outline, starts, parsing);
  else if (![...parsing.language.nodeTypes.values()].some(({ flow, type }) => flow === 'start' && doubts.has(type))) {
    findings.error('START_MISSING', list, 'There is no start node.', 'Add a start node that leads to the first step.');
  }

  const startIds = new Set(starts.map(({ id }) => id));
  for (const node of outline.nodes) {
    for (const link of node.links.filter(({ to }) => startIds.has(to))) {
      const hint = 'To go back, lead to the first node after the start.';
      findings.error('START_TARGETED', link, `Nothing may lead to the start node ${quote(link.to)}.`, hint);
    }
    if (node.intact && hasNext(node.spec) && !node.exits.has('next')) {
      const hint = 'Give it a `next`. To end the path here on purpose, write "next": [].';
      findings.error('DEAD_END', within(node, 'next'), `Nothing comes after ${quote(node.id)}.`, hint);
    }
  }

  if (outline.nodes.length > MOST_NODES_AT_EASE) {
    const message = `This graph has ${outline.nodes.length} nodes. More than ${MOST_NODES_AT_EASE} are hard to follow.`;
    findings.warn('WORKFLOW_LARGE', list, message, 'Move a part of it into a workflow of its own, as a `subgraph`.');
  }
}

function checkReach(outline: Outline, starts: OutlineNode[], { findings, doubts }: Parsing): void {
  const reached = reachedFrom(outline, [...starts.map(({ id }) => id), ...doubts]);
  for (const node of outline.nodes.filter(({ id }) => !reached.has(id))) {
    const hint = 'Lead to it from another node, or remove it.';
    findings.error('NODE_UNREACHABLE', node, `No path from a start leads to ${quote(node.id)}.`, hint);
  }
}

/** The given ids, and those of every node that they lead to. */
export function reachedFrom({ nodes }: Outline, ids: Iterable<string>): Set<string> {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const reached = new Set(ids);
  for (const id of reached) {
    for (const targets of byId.get(id)?.exits.values() ?? []) for (const target of targets) reached.add(target);
  }
  return reached;
}
