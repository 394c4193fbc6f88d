import { type Json, type JsonObject, isObject, own } from '../../api/json.js';
import type { NodeTypes } from '../../ir/node-types.js';
import { markOf } from '../../ir/nodes.js';
import { listOf } from '../../ir/references.js';

/** A node with the keys that its schema requires, still blank. A name that only its author can pick is left out. */
export function newNode(
  type: string,
  types: NodeTypes,
  makeId: (wanted: string) => string,
): JsonObject & { id: string } {
  const id = makeId(type);

  function blankKeys(schema: Json | undefined, number: number): JsonObject {
    const keys = listOf(own(schema, 'required')).filter((key) => typeof key === 'string');
    const entries = keys.map((key) => [key, blank(own(own(schema, 'properties'), key), key, number)] as const);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as JsonObject;
  }

  function blank(schema: Json | undefined, key: string, number: number): Json | undefined {
    if (!isObject(schema)) return '';
    const part = markOf(schema)?.part;
    if (part === 'capability' || part === 'awaited') return undefined;
    if (part === 'targets') return [];
    if (part === 'body') {
      const start = [...types.values()].find(({ flow }) => flow === 'START');
      return { nodes: start ? [{ id: makeId(`${id}_start`), type: start.type }] : [] };
    }

    const given = [schema.default, schema.const, listOf(schema.enum)[0]].find((value) => value !== undefined);
    if (given !== undefined) return given;
    const [option] = listOf(schema.anyOf ?? schema.oneOf);
    if (option && !part) return blank(option, key, number);
    switch (schema.type) {
      case 'object':
        return blankKeys(schema, number);
      case 'array':
        return Array.from({ length: Number(schema.minItems ?? 0) }, (_, at) => blank(schema.items, key, at + 1) ?? '');
      case 'integer':
      case 'number': {
        const least = Math.max(0, Number(schema.minimum ?? 0), Number(schema.exclusiveMinimum ?? -1) + 1);
        return Math.min(least, Number(schema.maximum ?? least));
      }
      case 'boolean':
        return false;
      default:
        return schema.minLength ? `${key}_${number}` : '';
    }
  }

  const { id: _id, type: _type, ...config } = blankKeys(types.get(type)?.configSchema, 1);
  return { id, type, ...config };
}
