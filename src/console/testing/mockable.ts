import { type Json, type JsonObject, isObject, own } from '../api/json.js';
import { readField } from '../forms/field.js';
import { schemaOfFields } from '../forms/schema-of-fields.js';
import { completed, fitted } from '../forms/values.js';
import type { NodeTypes } from '../ir/node-types.js';
import { type PlacedNode, bodyKeyOf, listNodes } from '../ir/nodes.js';

export interface Mockable {
  id: string;
  name: string;
  type: string;
  /** Of what the tester fills in. */
  schema: JsonObject;
}

/** The nodes whose result comes from outside the run: from a model, a service, a person or another run. */
export function listMockable(draft: JsonObject, types: NodeTypes): Mockable[] {
  return listNodes(draft, types).flatMap((placed) => {
    const { id, type, node } = placed;
    const result = types.get(type)?.result;
    if (!isObject(result) || bodyKeyOf(types, type) !== undefined) return [];
    return [{ id, type, name: typeof node.name === 'string' ? node.name : id, schema: schemaOf(placed, result) }];
  });
}

/** `NodeType.result` is that of a node with nothing filled in. For these types, the config says more. */
function schemaOf({ type, node }: PlacedNode, result: JsonObject): JsonObject {
  if (type === 'llm') {
    const given = isObject(node.outputSchema) ? node.outputSchema : { type: 'string' };
    const output = { ...given, title: 'Answer' };
    return { $defs: own(given, '$defs') ?? {}, properties: { output }, required: ['output'] };
  }
  if (type === 'intent') {
    const names = [node.intents ?? []].flat().flatMap((intent) => own(intent, 'name') ?? []);
    return schemaOfFields({ intent: { type: 'string', required: true, enum: names } });
  }
  if (type !== 'human') return schemaOfFields(result);
  // A form's defaults are values, which only a run can work out.
  const form = Object.entries(isObject(node.form) ? node.form : {});
  const properties = Object.fromEntries(
    form.map(([name, field]) => [name, { ...(isObject(field) && field), default: null }]),
  );
  return schemaOfFields({
    approved: { type: 'boolean', required: true, default: true },
    comment: { type: 'string' },
    ...(form.length > 0 && { data: { type: 'object', properties } }),
  });
}

/** A model's mock is asked for once, and stands for both its output and its text. */
export function resultOf({ type, schema }: Mockable, typed: Json | undefined): Json {
  const field = readField(schema);
  const result = completed(field, fitted(field, typed)) ?? {};
  if (type !== 'llm') return result;
  const output = own(result, 'output') ?? '';
  return { output, text: typeof output === 'string' ? output : JSON.stringify(output) };
}
