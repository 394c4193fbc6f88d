import type { Field, Fields } from '../field.js';
import type { OutlineNode } from './outline.js';

/** The fields of graphs within graphs, the outermost first. Merging them for each body would cost loops × fields. */
export type Scopes = readonly ReadonlyMap<string, Field>[];

export function findField(scopes: Scopes, name: string): Field | undefined {
  return scopes.findLast((scope) => scope.has(name))?.get(name);
}

/** The fields that these nodes read or write by name. */
export function fieldsNamedBy(nodes: readonly OutlineNode[], scopes: Scopes): Fields {
  const accesses = nodes.flatMap(({ sources, writes }) => [...sources.flatMap(({ reads }) => reads), ...writes]);
  return Object.fromEntries(
    [...new Set(accesses.flatMap(({ field }) => field ?? []))].flatMap((name) => {
      const field = findField(scopes, name);
      return field ? [[name, field] as const] : [];
    }),
  );
}
