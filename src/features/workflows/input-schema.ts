import { authorize } from '../../access/ability.js';
import { type Json, type JsonObject, mapValues, own } from '../../base/json.js';
import type { Fields } from '../../ir/field.js';
import { jsonSchemaOf } from '../../ir/input.js';
import { inputFields } from '../../ir/parse.js';
import { parseDocument } from '../../ir/parsing/parse-document.js';
import type { RequestContext } from '../context.js';
import { defineLoader } from '../loader.js';
import { requireIrWithinLimits } from './diagnostics.js';
import { readVersion } from './versions.js';
import type { Workflow } from './workflows.js';

const loadInputSchema = defineLoader<string, JsonObject>(async ({ engine }, tx, programIds) => {
  const schemas = [];
  for (const programId of programIds) {
    const { workflow } = await engine.programs.load(tx, programId);
    schemas.push(schemaOf(inputFields(workflow)));
  }
  return schemas;
});

export async function readInputSchema(ctx: RequestContext, workflow: Workflow): Promise<JsonObject | null> {
  const live = await readVersion(ctx, workflow.liveVersionId);
  return live && loadInputSchema(ctx, live.programId);
}

/** Even of an IR that has errors, so that a form can follow a draft while it is edited. */
export function inputSchemaOfIr(ctx: RequestContext, ir: Json): JsonObject {
  authorize(ctx.actor, 'read', 'Workflow');
  requireIrWithinLimits(ctx, ir);
  const { outline } = parseDocument(ir, ctx.language);
  return schemaOf(outline ? inputFields({ graph: outline }) : {});
}

/** A chat has to tell conversation fields apart: sending one again would replace the value that was kept. */
function schemaOf(fields: Fields): JsonObject {
  const schema = jsonSchemaOf(fields);
  const properties = mapValues(schema.properties as Record<string, JsonObject>, (property, name) => {
    const scope = own(fields, name)?.scope;
    return scope ? { ...property, 'x-weft': { scope } } : property;
  });
  return { ...schema, properties };
}
