const targets = (next) => [next ?? []].flat();

export const successors = (node) =>
  [node.next, node.defaultNext, node.rejectNext, node.errorNext]
    .concat((node.branches ?? []).map((branch) => branch.next))
    .flatMap(targets);

/** The ids that one or more edges lead to from `id`, never stepping outside `nodes` or onto `barred`. */
export function reachable(nodes, id, barred: string[] = []) {
  const byId = new Map<string, unknown>(nodes.map((node) => [node.id, node]));
  const found = new Set<string>();
  const visit = (from) => {
    for (const to of successors(byId.get(from))) {
      if (barred.includes(to) || !byId.has(to) || found.has(to)) continue;
      found.add(to);
      visit(to);
    }
  };
  visit(id);
  return found;
}

/**
 * Nests `nodes` as a list of `{ node }` and `{ head, members, parts }` (a cycle), each listed after all
 * that leads to it. Edges into `head` go back, so they order nothing.
 */
export function nest(nodes, head?) {
  const reach = new Map<string, Set<string>>(nodes.map(({ id }) => [id, reachable(nodes, id, [head])]));
  const leads = (from, to) => reach.get(from.id)!.has(to.id);
  return inOrder(nodes, head).flatMap((node) => {
    if (!leads(node, node)) return [{ node }];
    const members = nodes.filter((other) => leads(node, other) && leads(other, node));
    const isEntry = nodes.some((other) => !members.includes(other) && successors(other).includes(node.id));
    return isEntry ? [{ head: node.id, members, parts: nest(members, node.id) }] : [];
  });
}

/** Each node comes before what it leads to, and the branches of a fork come in the order of `next`. */
function inOrder(nodes, head) {
  const unplaced = new Map<string, unknown>(nodes.map((node) => [node.id, node]));
  const order = [];
  const place = (id) => {
    const node = unplaced.get(id);
    if (!unplaced.delete(id)) return;
    successors(node).toReversed().forEach(place);
    order.unshift(node);
  };
  (head ? [head] : startsOf(nodes).toReversed()).forEach(place);
  return order;
}

export const startsOf = (nodes) => nodes.filter((node) => node.type === 'start').map((node) => node.id);
