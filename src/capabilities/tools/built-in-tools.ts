import type { CodeTool } from '../../nodes/code-tool.js';

export const builtInTools: CodeTool[] = [];
