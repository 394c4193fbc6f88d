import { GraphQLError, Kind, type ValueNode, valueFromASTUntyped } from 'graphql';
import { z } from 'zod';
import { type Json, own } from '../base/json.js';

/** graphql's own reading gives objects with no prototype, and undefined for a variable that was not sent. */
function readLiteral(node: ValueNode, variables?: Readonly<Record<string, unknown>> | null): Json {
  if (node.kind === Kind.VARIABLE) return (own(variables ?? {}, node.name.value) ?? null) as Json;
  if (node.kind === Kind.LIST) return node.values.map((item) => readLiteral(item, variables));
  if (node.kind !== Kind.OBJECT) return valueFromASTUntyped(node) as Json;
  return Object.fromEntries(node.fields.map(({ name, value }) => [name.value, readLiteral(value, variables)]));
}

const instant = z.iso.datetime({ offset: true });

function readDateTime(given: unknown): Date {
  const { data } = instant.safeParse(given);
  if (data === undefined) {
    throw new GraphQLError('A DateTime is text in ISO 8601 with an offset, such as 2026-03-01T09:00:00Z.');
  }
  const date = new Date(data);
  // PostgreSQL has no year 0, and Prisma stores a year of five digits but cannot read it back.
  if (date.getUTCFullYear() >= 1 && date.getUTCFullYear() <= 9999) return date;
  throw new GraphQLError('A DateTime must lie in the years 1 to 9999, in UTC.');
}

export const scalars = {
  JSON: { parseLiteral: readLiteral },
  DateTime: {
    serialize: (date: Date) => date.toISOString(),
    parseValue: readDateTime,
    parseLiteral: (node: ValueNode) => readDateTime(valueFromASTUntyped(node)),
  },
};
