import { type Block, type Canvas, type Link, ONWARD, addedBlock, isStart } from '../canvas.js';
import { Untranslatable, textOf } from '../shapes.js';

/** What starts a workflow that has no start node, or has more than that. */
const TRIGGER = /^(trigger-|datasource$)/;

const children = new WeakMap<Canvas, Map<string | undefined, Block[]>>();

function blocksIn(canvas: Canvas, parentId: string | undefined): Block[] {
  let byParent = children.get(canvas);
  if (!byParent) {
    children.set(canvas, (byParent = new Map<string | undefined, Block[]>()));
    for (const block of canvas.blocks.values())
      byParent.set(block.parentId, [...(byParent.get(block.parentId) ?? []), block]);
  }
  return byParent.get(parentId) ?? [];
}

/** A node, and all that lie within it. */
export function partsOf(canvas: Canvas, block: Block): Block[] {
  const parts = new Set([block]);
  for (const { id } of parts) for (const child of blocksIn(canvas, id)) parts.add(child);
  return [...parts];
}

export function startOf(canvas: Canvas, container?: Block): Block | undefined {
  return blocksIn(canvas, container?.id).find(isStart);
}

/** The start and the edges of one graph. Early iterations have no start node, and name their first node instead. */
export function entryOf(canvas: Canvas, container: Block | undefined): { start: Block; links: Link[] } {
  const blocks = blocksIn(canvas, container?.id);
  const ids = new Set(blocks.map(({ id }) => id));
  const drawn = startOf(canvas, container);
  const firsts = blocks.filter((block) =>
    container ? !drawn && block.id === textOf(container.data.start_node_id) : TRIGGER.test(block.type),
  );
  if (!drawn && firsts.length === 0) throw new Untranslatable('it has no start node');

  const start = drawn ?? addedBlock('\0start', 'start');
  const added = firsts.map(({ id }) => ({ from: start.id, handle: ONWARD, to: id }));
  return { start, links: [...added, ...canvas.links.filter(({ from }) => ids.has(from))] };
}

export function depthOf(canvas: Canvas, block: Block): number {
  const parent = canvas.blocks.get(block.parentId ?? '');
  return parent ? depthOf(canvas, parent) + 1 : 0;
}
