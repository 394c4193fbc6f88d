import { type Json, type JsonObject, isObject, own } from '../api/json.js';
import type { UploadedFile } from '../api/upload.js';
import { valueAt } from '../ir/nodes.js';

/** What a form needs to know of a JSON Schema. */
export type Field = {
  title?: string;
  description?: string;
  default?: Json;
  required: boolean;
  sensitive: boolean;
} & (
  | { kind: 'text'; format?: string; maxLength?: number }
  | { kind: 'number'; whole: boolean; minimum?: number; maximum?: number }
  | { kind: 'choice'; choices: Json[] }
  | { kind: 'list'; items: Field; maxItems?: number }
  | { kind: 'object'; properties: [name: string, Field][] }
  | { kind: 'boolean' }
  | { kind: 'file' }
  | { kind: 'json' }
);

export type FieldOf<Kind extends Field['kind']> = Extract<Field, { kind: Kind }>;

/** A few `$ref`s can stand for millions of fields. Those past this many are typed as JSON. */
const MOST_FIELDS = 1000;
const FILE_KEYS = ['id', 'name', 'mediaType', 'size'];

const textOf = (value: Json | undefined) => (typeof value === 'string' ? value : undefined);
const numberOf = (value: Json | undefined) => (typeof value === 'number' ? value : undefined);
const listOf = (value: Json | undefined) => (Array.isArray(value) ? value : []);

export function isFile(value: Json | undefined): value is UploadedFile {
  return FILE_KEYS.every((key) => typeof own(value, key) === (key === 'size' ? 'number' : 'string'));
}

export function readField(root: Json): Field {
  let count = 0;

  function read(given: Json | undefined, required: boolean, inSensitive: boolean, outer: Json[]): Field {
    const { schema, followed } = unwrap(given, root);
    const sensitive = inSensitive || schema.writeOnly === true || schema.format === 'password';
    const [title, description] = [textOf(schema.title), textOf(schema.description)];
    const common = { title, description, default: schema.default ?? undefined, required, sensitive };
    if (++count > MOST_FIELDS || followed.some((ref) => outer.includes(ref))) return { ...common, kind: 'json' };
    const inner = (part: Json | undefined, needed: boolean) => read(part, needed, sensitive, [...outer, ...followed]);

    const choices = schema.const === undefined ? listOf(schema.enum) : [schema.const];
    if (choices.length > 0) return { ...common, kind: 'choice', choices };
    const types = [schema.type ?? (schema.properties ? 'object' : [])].flat().filter((type) => type !== 'null');
    const type = types.length === 1 ? types[0] : undefined;
    if (type === 'boolean') return { ...common, kind: 'boolean' };
    if (type === 'string')
      return { ...common, kind: 'text', format: textOf(schema.format), maxLength: numberOf(schema.maxLength) };
    if (type === 'number' || type === 'integer') {
      const [minimum, maximum] = [numberOf(schema.minimum), numberOf(schema.maximum)];
      return { ...common, kind: 'number', whole: type === 'integer', minimum, maximum };
    }
    if (type === 'array')
      return { ...common, kind: 'list', items: inner(schema.items, true), maxItems: numberOf(schema.maxItems) };

    const parts = type === 'object' && isObject(schema.properties) ? Object.entries(schema.properties) : [];
    const isClosed = type === 'object' && schema.additionalProperties === false;
    if (parts.length === 0 && !isClosed) return { ...common, kind: 'json' };
    if (given !== root && describesFile(schema)) return { ...common, kind: 'file' };
    const needed = listOf(schema.required);
    const properties = parts.map(([name, part]): [string, Field] => [name, inner(part, needed.includes(name))]);
    return { ...common, kind: 'object', properties };
  }
  return read(root, true, false, []);
}

/** A file has no type of its own in JSON Schema. A tool's schema may also name the `url` that Weft adds. */
function describesFile({ properties }: JsonObject): boolean {
  const keys = Object.keys(isObject(properties) ? properties : {}).filter((key) => key !== 'url');
  return keys.length === FILE_KEYS.length && FILE_KEYS.every((key) => keys.includes(key));
}

/** Looks through a local `$ref`, and through a choice between one schema and null. */
function unwrap(given: Json | undefined, root: Json): { schema: JsonObject; followed: Json[] } {
  const followed: Json[] = [];
  let schema = isObject(given) ? given : {};
  for (;;) {
    const { $ref, anyOf, oneOf, allOf, ...rest } = schema;
    const options = listOf(anyOf ?? oneOf ?? allOf).filter((option) => own(option, 'type') !== 'null');
    let target = options.length === 1 ? options[0] : undefined;
    if (typeof $ref === 'string' && $ref.startsWith('#') && !followed.includes($ref)) {
      followed.push($ref);
      const keys = $ref.split('/').map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
      target = valueAt(root, keys.slice(1));
    }
    if (!isObject(target)) return { schema, followed };
    schema = { ...target, ...rest };
  }
}
