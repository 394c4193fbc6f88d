// The zod schemas leave nodes and fields opaque, to read them one at a time. Here those gaps are filled by reference.
import { z } from 'zod';
import { type Json, type JsonObject, isJsonObject } from '../base/json.js';
import { documentSchema, sharedKeysOf } from './document.js';
import { fieldSchema, stateFieldSchema, stateSchema } from './field-schema.js';
import type { Language, NodeSpec } from './node-spec.js';
import { MARK_KEY, graphKeys, markOf } from './parts.js';

const DIALECT = 'https://json-schema.org/draft/2020-12/schema';
const SHARED_DEFINITION = /^#\/\$defs\/(node|field|stateField)$/;

type ObjectSchema = JsonObject & { properties: JsonObject; required?: string[]; $defs?: JsonObject };

const ref = (name: string) => ({ $ref: `#/$defs/${name}` });

/** A whole workflow document, for editors. It knows shapes only: the checks find everything else. */
export function irSchemaOf(language: Language): JsonObject {
  const specs = [...language.nodeTypes.values()];
  const node = {
    ...anyNode(language),
    // Unlike `oneOf`, this lets an editor complete and complain by the one type that is written.
    allOf: specs.map(({ type }) => ({
      if: { properties: { type: { const: type } }, required: ['type'] },
      // oxlint-disable-next-line unicorn/no-thenable -- a keyword of JSON Schema
      then: ref(`node.${type}`),
    })),
  };
  const nodes = specs.map((spec): [string, Json] => [
    `node.${spec.type}`,
    embed(nodeSchemaOf(spec), `node.${spec.type}`),
  ]);
  return {
    $schema: DIALECT,
    title: 'A Weft workflow',
    ...convert(documentSchema),
    $defs: { ...fieldDefinitions(language), node, ...Object.fromEntries(nodes) },
  };
}

/** Every key that a node of this type may have, with the marks that say what each means. It stands alone. */
export function configSchemaOf(spec: NodeSpec, language: Language): JsonObject {
  const schema = nodeSchemaOf(spec);
  if (!JSON.stringify(schema).includes('"$ref"')) return { $schema: DIALECT, ...schema };
  return {
    $schema: DIALECT,
    ...schema,
    $defs: { ...schema.$defs, ...fieldDefinitions(language), node: anyNode(language) },
  };
}

function nodeSchemaOf(spec: NodeSpec): ObjectSchema {
  const shared = convert(sharedKeysOf(spec));
  const own = convert(spec.config);
  return {
    ...own,
    description: spec.description,
    properties: { ...shared.properties, type: { const: spec.type }, ...own.properties },
    required: [...(shared.required ?? []), ...(own.required ?? [])],
  };
}

function anyNode({ nodeTypes }: Language): JsonObject {
  const properties = { id: { type: 'string' }, type: { enum: [...nodeTypes.keys()] } };
  return { type: 'object', properties, required: ['id', 'type'] };
}

function fieldDefinitions({ reducers }: Language): JsonObject {
  const parts = { items: ref('field'), properties: { type: 'object', additionalProperties: ref('field') } };
  const define = (schema: z.ZodType, more?: JsonObject) => {
    const { $defs: _, ...field } = convert(schema);
    return { ...field, properties: { ...field.properties, ...parts, ...more } };
  };
  return {
    field: define(fieldSchema),
    stateField: define(stateFieldSchema, { reducer: { enum: ['replace', ...reducers.keys()] } }),
  };
}

function convert(schema: z.ZodType): ObjectSchema {
  const { $schema: _, ...converted } = z.toJSONSchema(schema, {
    io: 'input',
    unrepresentable: 'any',
    override({ zodSchema, jsonSchema }) {
      if (Object.is(zodSchema, graphKeys.nodes)) jsonSchema.items = ref('node');
      if (Object.is(zodSchema, stateSchema)) jsonSchema.additionalProperties = ref('stateField');
      if (markOf(zodSchema)?.part === 'form') jsonSchema.additionalProperties = ref('field');
    },
  });
  return converted as ObjectSchema;
}

/** Moves a schema under `$defs`. Its marks stay behind, since a strict validator refuses a keyword that it does not know. */
function embed(schema: Json, name: string): Json {
  if (Array.isArray(schema)) return schema.map((item) => embed(item, name));
  if (!isJsonObject(schema)) return schema;
  const entries = Object.entries(schema).filter(([key]) => key !== MARK_KEY);
  return Object.fromEntries(
    entries.map(([key, value]) => {
      const isOwnRef = key === '$ref' && typeof value === 'string' && !SHARED_DEFINITION.test(value);
      return [key, isOwnRef ? value.replace(/^#/, ref(name).$ref) : embed(value, name)];
    }),
  );
}
