import type { Json, JsonObject } from '../api/json.js';

interface Props {
  /** A JSON Schema of an object, as in `Workflow.inputSchema` and `Approval.form`. */
  schema: Json;
  value: JsonObject;
  onChange(this: void, value: JsonObject): void;
}

export function FieldsForm(_: Props) {
  return null; // UNBUILT
}
