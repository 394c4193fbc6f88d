// Weft as a library: run it inside your own process, and add node types, reducers and tools to it.
export { z } from 'zod';
export { StepError } from './base/errors.js';
export type { Json, JsonObject } from './base/json.js';
export type { Limits } from './base/limits.js';
export { assignments, capability, fieldNames, mapping, predicate, targets, template, value } from './ir/parts.js';
export { type Reducer, defineReducer } from './ir/reducers.js';
export { createWeft } from './library/create-weft.js';
export type { Weft, WeftOptions } from './library/weft.js';
export { type CodeTool, defineTool } from './nodes/code-tool.js';
export { type NodeType, defineNodeType } from './nodes/node-type.js';
export type { Extension, Kit, Plugin } from './nodes/plugins/kit.js';
