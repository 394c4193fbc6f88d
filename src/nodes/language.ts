import type { Limits } from '../base/limits.js';
import type { Language } from '../ir/node-spec.js';
import { type Reducer, builtInReducers } from '../ir/reducers.js';
import { assignNode } from './assign.js';
import { conditionNode } from './condition.js';
import { endNode } from './end.js';
import { humanNode } from './human.js';
import { llmNode } from './llm.js';
import { loopNode } from './loop.js';
import type { NodeType } from './node-type.js';
import { startNode } from './start.js';
import { subgraphNode } from './subgraph.js';
import { toolNode } from './tool.js';
import { waitNode } from './wait.js';

const builtInNodeTypes = [
  startNode,
  endNode,
  assignNode,
  conditionNode,
  toolNode,
  llmNode,
  humanNode,
  loopNode,
  subgraphNode,
  waitNode,
];

export function createLanguage(options: {
  limits: Limits;
  nodeTypes?: readonly NodeType[];
  reducers?: readonly Reducer[];
}): Language<NodeType> {
  return {
    nodeTypes: byName('node type', [...builtInNodeTypes, ...(options.nodeTypes ?? [])], ({ type }) => type),
    reducers: byName('reducer', [...builtInReducers, ...(options.reducers ?? [])], ({ name }) => name),
    limits: options.limits,
  };
}

function byName<T>(kind: string, items: readonly T[], nameOf: (item: T) => string): Map<string, T> {
  const named = new Map<string, T>();
  for (const item of items) {
    if (named.has(nameOf(item))) throw new Error(`There is already a ${kind} named "${nameOf(item)}".`);
    named.set(nameOf(item), item);
  }
  return named;
}
