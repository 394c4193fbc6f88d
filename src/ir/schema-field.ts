import { type Json, isJsonObject, mapValues } from '../base/json.js';
import { type Field, fieldTypes } from './field.js';

const WIDENING = ['$ref', '$dynamicRef', 'allOf', 'anyOf', 'oneOf', 'if', 'patternProperties', 'dependentSchemas'];

/**
 * What a JSON Schema says of a value's type and keys, for checking reads and writes. Whatever a field cannot express
 * becomes `any`. The keys of `properties` count as all that there are, unless the schema says that there may be more.
 */
export function fieldOfSchema(schema: Json | undefined): Field {
  if (!isJsonObject(schema) || WIDENING.some((keyword) => Object.hasOwn(schema, keyword))) return { type: 'any' };
  const { properties, additionalProperties, items, prefixItems } = schema;
  const listsEveryKey = isJsonObject(properties) && Object.keys(properties).length > 0 && !additionalProperties;
  return {
    type: fieldTypes.find((type) => type === schema.type) ?? 'any',
    ...(Array.isArray(schema.enum) && { enum: schema.enum }),
    ...(isJsonObject(items) && !prefixItems && { items: fieldOfSchema(items) }),
    ...(listsEveryKey && { properties: mapValues(properties, fieldOfSchema) }),
  };
}
