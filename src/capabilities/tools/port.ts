import type { Tools } from '../../nodes/ports/tools.js';
import type { Find } from '../registry/finder.js';
import { callTool } from './call-tool.js';
import { toolKind } from './tool-kind.js';
import type { ToolContext } from './tool.js';

export function toolsPort(find: Find, context: ToolContext): Tools {
  return {
    async describe(name) {
      const { settings } = await find(toolKind, name);
      const { description, idempotent } = settings;
      return { description, inputSchema: toolKind.describe?.(settings).inputSchema, idempotent };
    },
    call: async (name, input, options) => callTool(context, await find(toolKind, name), input, options),
  };
}
