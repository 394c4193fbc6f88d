import { z } from 'zod';
import { StepError } from '../../base/errors.js';
import { assignments, capability, fieldNames, mapping, predicate, targets, template, value } from '../../ir/parts.js';
import { type Reducer, defineReducer } from '../../ir/reducers.js';
import { type CodeTool, defineTool } from '../code-tool.js';
import { type NodeType, defineNodeType } from '../node-type.js';

/** All that a plugin needs of Weft. It is handed over, so that a plugin works where it could import neither package. */
export const kit = {
  z,
  defineNodeType,
  defineReducer,
  defineTool,
  StepError,
  assignments,
  capability,
  fieldNames,
  mapping,
  predicate,
  targets,
  template,
  value,
};

export type Kit = typeof kit;

/** What a deployment adds to Weft. */
export interface Extension {
  nodeTypes?: readonly NodeType[];
  reducers?: readonly Reducer[];
  tools?: readonly CodeTool[];
}

/** The default export of a plugin's file. */
export type Plugin = Extension | ((kit: Kit) => Extension | Promise<Extension>);
