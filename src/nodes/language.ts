import type { Limits } from '../base/limits.js';
import type { Language } from '../ir/node-spec.js';
import { builtInReducers } from '../ir/reducers.js';
import { agentNode } from './agent.js';
import { assignNode } from './assign.js';
import { codeNode } from './code/code.js';
import { conditionNode } from './condition.js';
import { endNode } from './end.js';
import { httpNode } from './http/http.js';
import { humanNode } from './human.js';
import { intentNode } from './intent.js';
import { llmNode } from './llm/llm.js';
import { loopNode } from './loop.js';
import type { NodeType } from './node-type.js';
import { notifyNode } from './notify.js';
import { guardNodeType } from './plugins/guard-node-type.js';
import { guardReducer } from './plugins/guard-reducer.js';
import type { Extension } from './plugins/kit.js';
import { ragNode } from './rag.js';
import { replyNode } from './reply.js';
import { sqlNode } from './sql/sql.js';
import { startNode } from './start.js';
import { subgraphNode } from './subgraph.js';
import { toolNode } from './tool.js';
import { unsupportedNode } from './unsupported.js';
import { waitNode } from './wait.js';

const builtInNodeTypes = [
  startNode,
  endNode,
  assignNode,
  conditionNode,
  toolNode,
  llmNode,
  ragNode,
  httpNode,
  sqlNode,
  notifyNode,
  intentNode,
  codeNode,
  humanNode,
  loopNode,
  subgraphNode,
  agentNode,
  waitNode,
  replyNode,
  unsupportedNode,
];

export function createLanguage({
  limits,
  nodeTypes = [],
  reducers = [],
}: Extension & { limits: Limits }): Language<NodeType> {
  // It is what a field without a reducer does, so no map holds it.
  if (reducers.some((reducer) => reducer?.name === 'replace')) throw nameTaken('reducer', 'replace');
  return {
    nodeTypes: byName('node type', [...builtInNodeTypes, ...nodeTypes.map(guardNodeType)], ({ type }) => type),
    reducers: byName('reducer', [...builtInReducers, ...reducers.map(guardReducer)], ({ name }) => name),
    limits,
  };
}

function byName<T>(kind: string, items: readonly T[], nameOf: (item: T) => string): Map<string, T> {
  const named = new Map<string, T>();
  for (const item of items) {
    if (named.has(nameOf(item))) throw nameTaken(kind, nameOf(item));
    named.set(nameOf(item), item);
  }
  return named;
}

function nameTaken(kind: string, name: string): Error {
  return new Error(`There is already a ${kind} named "${name}".`);
}
