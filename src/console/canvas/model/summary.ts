import { type Json, isObject, own } from '../../api/json.js';
import type { NodeTypes } from '../../ir/node-types.js';
import { type PlacedNode, markOf } from '../../ir/nodes.js';
import { entriesOf, idsIn, listOf } from '../../ir/references.js';
import { formatDuration, inWords } from '../../ui/format.js';

const LONGEST = 120;
const UNTELLING = new Set(['id', 'type', 'name', 'join', 'inputMapping', 'outputMapping', 'errorMapping']);

/** A line from the first keys of a node that say what it does. Empty if none does. */
export function summaryOf({ node, type }: PlacedNode, types: NodeTypes): string {
  const schema = types.get(type)?.configSchema;
  if (!schema) return `Unknown type “${type}”`;
  const required = listOf(own(schema, 'required'));
  return entriesOf(own(schema, 'properties'))
    .filter(([key]) => !UNTELLING.has(key))
    .map(([key, property]) => phraseOf(key, own(node, key), property, required.includes(key)))
    .filter(Boolean)
    .slice(0, 2)
    .join(' · ')
    .slice(0, LONGEST)
    .replace(/\s+/g, ' ');
}

function phraseOf(key: string, value: Json | undefined, schema: Json, required: boolean): string {
  const part = markOf(schema)?.part;
  if (part === 'targets' || part === 'body' || part === 'form') return '';
  if (part === 'mapping' || part === 'assignments') return isObject(value) ? Object.keys(value).join(', ') : '';
  if (part === undefined && !required && own(schema, 'enum') === undefined) return '';
  if (typeof value === 'number') return key.endsWith('Ms') ? formatDuration(value) : `${inWords(key)}: ${value}`;
  return idsIn(own(value, '$expr') ?? value).join(', ');
}
