import { createContext, use } from 'react';
import type { Json } from '../api/json.js';
import type { PlacedNode } from '../ir/nodes.js';
import type { Scope } from './fields/scope.js';

/** What the controls of one form share. */
export interface Form {
  readOnly: boolean;
  /** The schema that a `$ref` points into. */
  root?: Json;
  /** Undefined in the workflow's own form. */
  node?: PlacedNode;
  /** Every node of the workflow. */
  nodes: PlacedNode[];
  scope: Scope;
  /** The JSON Schema of what the node calls with its `inputMapping`. */
  calledWith?: Json;
  onSelect(this: void, nodeId: string | null): void;
}

export const FormContext = createContext<Form | null>(null);

export function useForm(): Form {
  return use(FormContext)!;
}
