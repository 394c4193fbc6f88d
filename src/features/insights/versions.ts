import { isDeepStrictEqual } from 'node:util';
import type { LoadedProgram } from '../../engine/programs.js';
import type { GraphNode } from '../../ir/workflow.js';
import type { NodeType } from '../../nodes/node-type.js';

export type Node = Pick<GraphNode<NodeType>, 'id' | 'spec' | 'config' | 'exits' | 'background' | 'awaits'> & {
  body?: { nodes: Node[] };
};

/** The versions that a sample ran on, and the one that it is shown against: the one asked for, or the live one. */
export interface Versions {
  /** By id. The current one is first, and then the one that ran last. */
  programs: Map<string, LoadedProgram>;
  currentId: string | undefined;
}

const NO_BEARING = new Set(['name', 'next', 'errorNext', 'errorMapping']);

export function currentNodes({ programs, currentId }: Versions): Node[] {
  return [...programs].flatMap(([id, { nodes }]) => (id === currentId ? [...nodes.values()] : []));
}

/** Whether what the steps of one did says something of the other. It does not once a prompt has been mended. */
export function worksAlike(a: Node, b: Node): boolean {
  const bearing = ({ config }: Node) =>
    Object.fromEntries(Object.entries(config).filter(([key]) => !NO_BEARING.has(key)));
  return a === b || isDeepStrictEqual(bearing(a), bearing(b));
}
