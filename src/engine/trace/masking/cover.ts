import { type Json, isJsonObject } from '../../../base/json.js';
import type { Field } from '../../../ir/field.js';
import type { Key } from '../../../ir/values/path-syntax.js';

/** Which parts of a value are sensitive, as far as the workflow alone can tell. Undefined stands for none. */
export interface Cover {
  whole?: true;
  /** It comes from something that was shown a sensitive value, and may repeat it. */
  echo?: true;
  /** By name, or by index in a list. */
  members?: ReadonlyMap<string, Cover>;
  items?: Cover;
  /** The templates that it may have been rendered from, each under its own JSON. */
  layouts?: ReadonlyMap<string, Layout>;
}

/** A template as the fixed texts that it prints, and between each two of them whether what is filled in is sensitive. */
export type Layout = { texts: string[]; gaps: boolean[] };

export const WHOLE: Cover = { whole: true };
export const ECHO: Cover = { echo: true };

export function coverOfField({ sensitive, items, properties = {} }: Field): Cover | undefined {
  if (sensitive) return WHOLE;
  return union(ofItems(items && coverOfField(items)), coverOfFields(Object.entries(properties)));
}

export function coverOfFields(fields: Iterable<[string, Field]>): Cover | undefined {
  return ofMembers([...fields].map(([name, field]) => [name, coverOfField(field)]));
}

export function ofMembers(members: [Key, Cover | undefined][]): Cover | undefined {
  const covered = members.flatMap(([key, cover]) => (cover ? [[String(key), cover] as const] : []));
  return covered.length > 0 ? { members: new Map(covered) } : undefined;
}

export function ofItems(items: Cover | undefined): Cover | undefined {
  return items && { items };
}

export function ofLayout(layout: Layout): Cover {
  return { layouts: new Map([[JSON.stringify(layout), layout]]) };
}

/** The cover of a value that has this one at these keys. */
export function nested(keys: readonly Key[], cover: Cover | undefined): Cover | undefined {
  return keys.reduceRight(
    (inner, key) => (typeof key === 'number' ? ofItems(inner) : ofMembers([[key, inner]])),
    cover,
  );
}

export function partOf(cover: Cover | undefined, key: Key): Cover | undefined {
  if (!cover) return undefined;
  // Rendered text may have been coerced to an object since.
  if (cover.whole || cover.layouts) return WHOLE;
  const member = typeof key === 'number' && key < 0 ? itemOf(cover) : cover.members?.get(String(key));
  return union(member, cover.echo && ECHO, cover.items);
}

/** The cover of any one item of a list. */
export function itemOf(cover: Cover | undefined): Cover | undefined {
  const indexed = [...(cover?.members ?? [])].filter(([key]) => /^\d+$/.test(key));
  return indexed.reduce((all, [, item]) => union(all, item), partOf(cover, 0));
}

/** The cover of whatever is worked out from such a value. */
export function derivedFrom(cover: Cover | undefined): Cover | undefined {
  if (!cover) return undefined;
  if (cover.whole || cover.layouts) return WHOLE;
  return [cover.items, ...(cover.members?.values() ?? [])].some((part) => derivedFrom(part) === WHOLE) ? WHOLE : ECHO;
}

/** Gives the first cover itself if the others add nothing to it. */
export function union(...covers: (Cover | undefined)[]): Cover | undefined {
  return covers.reduce((one, other) => (one && other ? join(one, other) : (one ?? other)), undefined);
}

function join(one: Cover, other: Cover): Cover {
  if (one.whole || one === other) return one;
  if (other.whole) return other;
  const echo = one.echo ?? other.echo;
  const items = union(one.items, other.items);
  const members = joinMaps(one.members, other.members, join);
  const layouts = joinMaps(one.layouts, other.layouts, (layout) => layout);
  const same = echo === one.echo && items === one.items && members === one.members && layouts === one.layouts;
  return same ? one : { echo, items, members, layouts };
}

function joinMaps<Value>(
  one: ReadonlyMap<string, Value> | undefined,
  other: ReadonlyMap<string, Value> | undefined,
  joinValues: (one: Value, other: Value) => Value,
): ReadonlyMap<string, Value> | undefined {
  const changed = [...(other ?? [])].flatMap(([key, value]) => {
    const before = one?.get(key);
    const after = before === undefined ? value : joinValues(before, value);
    return after === before ? [] : [[key, after] as const];
  });
  return changed.length > 0 ? new Map([...(one ?? []), ...changed]) : one;
}

/** The texts, numbers and booleans of a value that its cover calls sensitive. */
export function* coveredLeaves(value: Json, cover: Cover | undefined): Generator<string | number | boolean, void> {
  if (!cover || value === null) return;
  if (Array.isArray(value))
    for (const [index, item] of value.entries()) yield* coveredLeaves(item, partOf(cover, index));
  else if (isJsonObject(value))
    for (const [key, member] of Object.entries(value)) yield* coveredLeaves(member, partOf(cover, key));
  else if (cover.whole || cover.items?.whole) yield value;
}
