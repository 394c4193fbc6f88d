import { UserError } from '../../../base/errors.js';
import { type Json, type JsonObject, isJsonObject } from '../../../base/json.js';
import { isDifyExport, translateDify } from '../../../importers/dify/translate.js';
import type { Diagnostic } from '../../../ir/diagnostic.js';
import { readDocument } from '../../../ir/text/read-document.js';
import { isName } from '../../arguments.js';
import type { RequestContext } from '../../context.js';
import { requireIrWithinLimits } from '../../workflows/diagnostics.js';
import { type Bundle, isBundle, limitsForBundles, parseBundle } from '../format.js';
import { requireWithinBundleLimit } from '../limit.js';

/** Any text that can be imported, as the bundle that it amounts to. */
export interface Contents extends Omit<Bundle, 'bundleVersion'> {
  format: 'IR' | 'BUNDLE' | 'DIFY';
  key: string;
  /** What translating it changed or left out. */
  remarks: Diagnostic[];
}

export function readContents(ctx: RequestContext, text: string): Contents {
  const contents = readAnyFormat(ctx, text);
  const { workflow, children } = contents;
  const versions = children.flatMap((child) => child.versions);
  requireWithinBundleLimit(ctx.limits, versions.length);
  for (const ir of [workflow, ...versions.map((version) => version.ir)]) requireIrWithinLimits(ctx, ir);

  if (isName(workflow.id)) return { ...contents, key: workflow.id };
  throw new UserError('IR_INVALID', 'The workflow needs an `id`, a text of 1 to 255 characters that becomes its key.');
}

function readAnyFormat({ limits }: RequestContext, text: string): Omit<Contents, 'key'> {
  const { value, locate } = readDocument(text, limitsForBundles(limits));
  if (isBundle(value)) return { ...parseBundle({ value, locate }), format: 'BUNDLE', remarks: [] };
  const alone = { children: [], capabilities: [] };
  if (!isDifyExport(value)) return { ...alone, format: 'IR', workflow: requireWorkflowLike(value), remarks: [] };
  const { ir, diagnostics } = translateDify(value, limits);
  return { ...alone, format: 'DIFY', workflow: requireWorkflowLike(ir), remarks: diagnostics };
}

/** A draft may have any mistake, but another kind of file with an `id` must not take the place of one. */
function requireWorkflowLike(value: Json): JsonObject {
  if (isJsonObject(value) && (value.nodes !== undefined || value.irVersion !== undefined)) return value;
  const message = 'The text is not a workflow, a bundle or a Dify export: it has no `nodes`, `bundleVersion` or `app`.';
  throw new UserError('IR_INVALID', message);
}
