import { didYouMean, quote, within } from '../findings.js';
import type { Vertex } from '../graph/flow.js';
import { rankSet } from '../graph/rank-set.js';
import { findSurelySet } from '../graph/surely-set.js';
import type { OutlineNode } from '../parsing/outline.js';
import type { FlowContext } from './context.js';

/** The background node that a node waits for, and whether every path to the wait has started it. */
export interface Awaited {
  node: OutlineNode;
  surely: boolean;
}

/** Pairs each waiting node with its background node. A wait that could come first would make the result a matter of timing. */
export function checkBackground(context: FlowContext): Map<OutlineNode, Awaited> {
  const { outline, flow, concurrency, certain, findings, doubts } = context;
  const named = new Set(outline.nodes.map(({ awaits }) => awaits));
  for (const node of outline.nodes) {
    if (!node.background || !node.config.outputMapping || named.has(node.id) || doubts.has(node.id)) continue;
    const message = `Nothing waits for ${quote(node.id)}, so its \`outputMapping\` would never apply.`;
    const hint = 'Add a `wait` that names it in `forAgent` to the same graph, or remove the mapping.';
    findings.error('IR_INVALID', within(node, 'outputMapping'), message, hint);
  }

  const pairs = new Map<OutlineNode, Awaited>();
  const waits = flow.vertices.filter(({ node }) => node.awaits !== undefined);
  if (waits.length === 0) return pairs;
  const byId = new Map(flow.vertices.map((vertex) => [vertex.node.id, vertex]));
  const surelyRun = findSurelySet(flow, concurrency, {
    everything: rankSet(flow.vertices.map(({ rank }) => rank)),
    setBy: ({ rank }) => rankSet([rank]),
  });

  for (const wait of waits) {
    const target = byId.get(wait.node.awaits ?? '');
    if (!target?.node.background) {
      reportTarget(wait, context);
      continue;
    }
    const isBefore = wait.upstream.has(target.rank);
    pairs.set(wait.node, { node: target.node, surely: !isBefore || surelyRun[wait.rank]?.has(target.rank) === true });
    if (isBefore || !certain.includes(wait)) continue;
    const message = `${quote(wait.node.id)} can begin before ${quote(target.node.id)}, which it waits for.`;
    findings.error('IR_INVALID', placeOf(wait), message, `Put it on a path that leads from ${quote(target.node.id)}.`);
  }
  return pairs;
}

function reportTarget(wait: Vertex, { outline, findings, nodeIds }: FlowContext): void {
  const { awaits: id = '' } = wait.node;
  const target = outline.nodes.find((node) => node.id === id);
  // One that is unread or unreachable has been reported as that.
  if (target && (!target.intact || target.background)) return;
  const candidates = outline.nodes.filter(({ background }) => background).map((node) => node.id);
  const message = target
    ? `${quote(id)} does not run in the background, so there is nothing to wait for.`
    : nodeIds.has(id)
      ? `The node ${quote(id)} is in another graph.`
      : `There is no node ${quote(id)}.`;
  const hint = didYouMean(findings.suggest(id, candidates), 'Name an `agent` of this graph whose `mode` is `async`.');
  findings.error('IR_INVALID', placeOf(wait), message, hint);
}

function placeOf({ node }: Vertex) {
  return within(node, ...(node.parts.find(({ part }) => part === 'awaited')?.at ?? []));
}
