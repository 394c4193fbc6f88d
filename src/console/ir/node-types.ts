import { createContext, use } from 'react';
import { graphql } from '../generated/index.js';
import type { NodeTypesQuery } from '../generated/graphql.js';

export const NODE_TYPES = graphql(`
  query NodeTypes {
    nodeTypes {
      type
      description
      flow
      configSchema
      result
    }
  }
`);

type NodeType = NodeTypesQuery['nodeTypes'][number];
export type NodeTypes = ReadonlyMap<string, NodeType>;

export const NodeTypesContext = createContext<NodeTypes>(new Map());

/** Below `WithNodeTypes`. */
export function useNodeTypes(): NodeTypes {
  return use(NodeTypesContext);
}
