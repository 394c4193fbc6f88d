import { Kind, type ValueNode, valueFromASTUntyped } from 'graphql';
import { type Json, own } from '../base/json.js';

/** graphql's own reading gives objects with no prototype, and undefined for a variable that was not sent. */
function readLiteral(node: ValueNode, variables?: Readonly<Record<string, unknown>> | null): Json {
  if (node.kind === Kind.VARIABLE) return (own(variables ?? {}, node.name.value) ?? null) as Json;
  if (node.kind === Kind.LIST) return node.values.map((item) => readLiteral(item, variables));
  if (node.kind !== Kind.OBJECT) return valueFromASTUntyped(node) as Json;
  return Object.fromEntries(node.fields.map(({ name, value }) => [name.value, readLiteral(value, variables)]));
}

export const scalars = {
  JSON: { parseLiteral: readLiteral },
  DateTime: { serialize: (date: Date) => date.toISOString() },
};
