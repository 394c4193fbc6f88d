import type { PlacedNode } from '../ir/nodes.js';

/** Whether it replies or reads the user's message, and so is tested by talking to it. */
export function isChat(nodes: PlacedNode[]): boolean {
  return nodes.some(
    ({ type, node }) => type === 'reply' || node.reply === true || /\bsys\.message\b/.test(JSON.stringify(node)),
  );
}
