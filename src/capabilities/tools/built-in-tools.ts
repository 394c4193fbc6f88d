import type { CodeTool } from '../../nodes/code-tool.js';
import { fileText, fileWrite } from '../files/tools.js';

export const builtInTools: CodeTool[] = [fileText, fileWrite];
