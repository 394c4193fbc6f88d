import { type Json, type JsonObject, isObject, own } from '../api/json.js';
import { inWords } from '../ui/format.js';

const FILE = { type: 'object', properties: { id: {}, name: {}, mediaType: {}, size: {} } };

/** Fields by name, as in `Approval.form` and `NodeType.result`, as the JSON Schema that `FieldsForm` takes. */
export function schemaOfFields(fields: Json | undefined): JsonObject {
  const entries = Object.entries(isObject(fields) ? fields : {});
  return {
    type: 'object',
    properties: Object.fromEntries(
      entries.map(([name, field]) => [name, { title: inWords(name), ...schemaOf(field) }]),
    ),
    required: entries.flatMap(([name, field]) => (own(field, 'required') === true ? [name] : [])),
    additionalProperties: false,
  };
}

function schemaOf(field: Json | undefined): JsonObject {
  const { required, sensitive = false, items, properties, ...same } = isObject(field) ? field : {};
  return {
    ...same,
    writeOnly: sensitive,
    ...(same.type === 'file' && FILE),
    ...(same.type === 'array' && { items: schemaOf(items), maxItems: same.maxLength ?? null }),
    ...(isObject(properties) && schemaOfFields(properties)),
  };
}
