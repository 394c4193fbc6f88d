import { UserError } from '../../base/errors.js';
import { type Json, isJsonObject } from '../../base/json.js';
import { type StoredSettings, toolKind } from '../../capabilities/tools/tool-kind.js';
import { requireJson } from '../arguments.js';
import type { RequestContext } from '../context.js';
import { type Registered, deleteCapability, present, requireCapability, updateCapability } from './capabilities.js';
import { type Trial, tryCapability } from './try-capability.js';

export { toolKind };
export type Tool = Registered<StoredSettings>;

export async function tryTool(ctx: RequestContext, request: { toolId: string; input?: Json }): Promise<Trial> {
  const input = request.input ?? {};
  if (!isJsonObject(input)) throw new UserError('INPUT_INVALID', '`input` must be an object.', 'input');
  requireJson(input, 'input', ctx.limits);
  return tryCapability(ctx, toolKind, request.toolId, ({ tools }, name, options) => tools.call(name, input, options));
}

export async function updateTool(ctx: RequestContext, id: string, changes: object): Promise<Tool> {
  await refuseIfFromServer(ctx, id, 'edit');
  return updateCapability(ctx, toolKind, id, changes);
}

export async function deleteTool(ctx: RequestContext, id: string): Promise<string> {
  await refuseIfFromServer(ctx, id, 'delete');
  return deleteCapability(ctx, toolKind, id);
}

/** The next refresh would undo the change. */
async function refuseIfFromServer(ctx: RequestContext, id: string, action: 'edit' | 'delete'): Promise<void> {
  const { name, mcp } = present(
    toolKind,
    await ctx.transaction((tx) => requireCapability(ctx, tx, toolKind, id, action)),
  );
  if (!mcp) return;
  throw new UserError(
    'INPUT_INVALID',
    `The tool "${name}" belongs to an MCP server. Update or refresh that.`,
    'toolId',
  );
}
