import type { JsonObject } from '../../api/json.js';
import { listNodes } from '../../ir/nodes.js';
import { entriesOf, graphPathOf, listOf, rewire, withGraph } from '../../ir/references.js';
import { type Figure, childrenOf } from '../model/figures.js';
import type { Link } from '../model/links.js';
import { type Draft, pinned } from './draft.js';
import { setTargets } from './set-targets.js';

/** Takes out edges, and nodes with their bodies, their places and whatever names them. */
export function remove(draft: Draft, nodes: Figure[], links: Link[] = []): JsonObject {
  const { types, figures } = draft;
  let ir = pinned(draft);

  for (const [port, from] of new Map(links.map((link) => [link.port, link.from]))) {
    const cut = links.filter((link) => link.port === port).map(({ to }) => to.placed.id);
    ir = setTargets(
      ir,
      from.placed,
      port,
      port.targets.filter((id) => !cut.includes(id)),
    );
  }

  // The deepest graphs come first, since taking a node out changes the paths into the bodies after it.
  const deepestFirst = nodes.toSorted((a, b) => b.placed.path.length - a.placed.path.length);
  for (const [parent, { placed }] of new Map(deepestFirst.map((figure) => [figure.parent, figure]))) {
    const going = childrenOf(nodes, parent);
    const indexes = new Set(going.map((figure) => figure.placed.path.at(-1)));
    const gone = new Set(going.map((figure) => figure.placed.id));
    for (const figure of childrenOf(figures, parent)) if (!going.includes(figure)) gone.delete(figure.placed.id);
    ir = withGraph(ir, graphPathOf(placed), (graph) => {
      const left = listOf(graph.nodes).filter((_, index) => !indexes.has(index));
      return rewire({ ...graph, nodes: left }, types, (id) => (gone.has(id) ? undefined : id));
    });
  }

  const vanished = new Set(figures.map(({ placed }) => placed.id));
  for (const { id } of listNodes(ir, types)) vanished.delete(id);
  const layout = entriesOf(ir.layout).filter(([id]) => !vanished.has(id));
  return { ...ir, layout: Object.fromEntries(layout) };
}
