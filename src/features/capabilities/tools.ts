import { UserError } from '../../base/errors.js';
import { type Json, isJsonObject } from '../../base/json.js';
import { toolKind } from '../../capabilities/tools/tool-kind.js';
import type { ToolSettings } from '../../capabilities/tools/tool.js';
import { requireJson } from '../arguments.js';
import type { RequestContext } from '../context.js';
import type { Registered } from './capabilities.js';
import { type Trial, tryCapability } from './try-capability.js';

export { toolKind };
export type Tool = Registered<ToolSettings>;

export async function tryTool(ctx: RequestContext, request: { toolId: string; input?: Json }): Promise<Trial> {
  const input = request.input ?? {};
  if (!isJsonObject(input)) throw new UserError('INPUT_INVALID', '`input` must be an object.', 'input');
  requireJson(input, 'input', ctx.limits);
  return tryCapability(ctx, toolKind, request.toolId, ({ tools }, name, options) => tools.call(name, input, options));
}
