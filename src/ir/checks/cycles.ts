import { type Place, quote } from '../findings.js';
import { type Cycle, type Exit, type Flow, type Vertex, verticesIn } from '../graph/flow.js';
import type { FlowContext } from './context.js';

/** What the router needs of a cycle: one entry, a way out, and no exit that both stays and leaves. */
export function checkCycles(context: FlowContext): void {
  for (const head of context.flow.tangled) reportEntries(head, context);

  const straddling = new Set<Exit>();
  // An edge into a start is a mistake of its own.
  for (const cycle of context.flow.cycles.filter(({ head }) => head.node.spec.flow !== 'start')) {
    const members = verticesIn(context.flow, cycle.members);
    checkWayOut(cycle, members, context);
    for (const member of members) {
      for (const exit of member.exits) {
        if (exit.forward.length + exit.back.length < 2 || straddling.has(exit)) continue;
        if (!exit.targets.intersects(cycle.members) || exit.targets.isWithin(cycle.members)) continue;
        straddling.add(exit);
        reportStraddling(member, exit, cycle, context);
      }
    }
  }
}

function checkWayOut({ head, members }: Cycle, vertices: Vertex[], { flow, findings }: FlowContext): void {
  const leaves = ({ targets }: Exit) => targets.isEmpty() || !targets.isWithin(members);
  // A node that is unread or lacks its `next` may be meant as the way out.
  const mayLeave = ({ node, exits }: Vertex) =>
    !node.intact || (node.spec.flow !== 'choose' && !node.exits.has('next')) || exits.some(leaves);
  if (vertices.some(mayLeave)) return;
  findings.error(
    'CYCLE_WITHOUT_EXIT',
    edgeBackTo(head, flow),
    `Every path from ${quote(head.node.id)} comes back to it.`,
    'Add a condition with a branch that leaves the cycle.',
  );
}

function reportStraddling(from: Vertex, exit: Exit, { head, members }: Cycle, { findings }: FlowContext): void {
  const outside = [...exit.forward, ...exit.back].find(({ rank }) => !members.has(rank))?.node.id ?? '';
  findings.error(
    'CYCLE_INVALID',
    from.node.links.find((link) => link.exit === exit.name && link.to === outside) ?? from.node,
    `${quote(from.node.id)} leads both round the cycle of ${quote(head.node.id)} and out of it, to ${quote(outside)}.`,
    `Lead ${quote(outside)} back into the cycle, or move it to a branch that leaves the cycle.`,
  );
}

function reportEntries(head: Vertex, { flow, findings }: FlowContext): void {
  if (head.node.spec.flow === 'start') return;
  findings.error(
    'CYCLE_INVALID',
    edgeBackTo(head, flow),
    `The cycle that goes back to ${quote(head.node.id)} can also be entered without passing it.`,
    'Make every edge from outside the cycle lead to one and the same node of it.',
  );
}

function edgeBackTo(head: Vertex, flow: Flow): Place {
  const tail = verticesIn(flow, head.sources).at(-1);
  return tail?.node.links.find(({ to }) => to === head.node.id) ?? head.node;
}
