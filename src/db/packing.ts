import { type Json, decodeJson, isJsonObject, mapValues } from '../base/json.js';

/** Where a value's blobs go: a hash if the value itself is one, else the same for some of its members. */
type Holes = string | [key: string | number, holes: Holes][];

/** A value with null in place of its large parts. The holes are kept beside it, so no data can pass for one. */
export interface Skeleton {
  rest: Json;
  holes?: Holes;
}

/** About how long a part's JSON must be for it to become a blob. */
export const LARGE = 8192;
/** No JSON text begins with it. A value without holes is stored as plain JSON. */
const HAS_HOLES = '@';

export function encodeSkeleton({ rest, holes }: Skeleton): Uint8Array<ArrayBuffer> {
  return Buffer.from(holes ? HAS_HOLES + JSON.stringify([rest, holes]) : JSON.stringify(rest));
}

export function hasBlobs(stored: Uint8Array | null): boolean {
  return stored?.[0] === HAS_HOLES.charCodeAt(0);
}

export function decodeSkeleton(stored: Uint8Array): Skeleton {
  if (!hasBlobs(stored)) return { rest: decodeJson(stored) };
  const [rest, holes] = decodeJson<[Json, Holes]>(stored.subarray(1));
  return { rest, holes };
}

export function hashesIn(holes: Holes = []): string[] {
  return typeof holes === 'string' ? [holes] : holes.flatMap(([, inner]) => hashesIn(inner));
}

/** Fills a freshly decoded skeleton in place. */
export function fillHoles({ rest, holes = [] }: Skeleton, valueOf: (hash: string) => Json): Json {
  if (typeof holes === 'string') return valueOf(holes);
  // Each key is already an own property, so assigning is safe even for `__proto__`.
  const members = rest as Record<string | number, Json>;
  for (const [key, inner] of holes) members[key] = fillHoles({ rest: members[key] ?? null, holes: inner }, valueOf);
  return rest;
}

/** Roughly the length of the value's JSON. It stops counting once that is large. */
export function weigh(value: Json, weight = 0): number {
  if (typeof value === 'string') return weight + value.length + 3;
  if (Array.isArray(value)) {
    weight += 3;
    for (const item of value) {
      if (weight >= LARGE) break;
      weight = weigh(item, weight);
    }
    return weight;
  }
  if (!isJsonObject(value)) return weight + 5;
  weight += 3;
  for (const key of Object.keys(value)) {
    if (weight >= LARGE) break;
    weight = weigh(value[key] ?? null, weight + key.length + 3);
  }
  return weight;
}

/** The container's skeleton, given that of each member. */
export function assembleSkeleton(container: Json & object, skeletonOf: (member: Json) => Skeleton): Skeleton {
  const holes: Holes = [];
  const restOf = (member: Json, key: string | number): Json => {
    const skeleton = skeletonOf(member);
    if (skeleton.holes) holes.push([key, skeleton.holes]);
    return skeleton.rest;
  };
  const rest = Array.isArray(container) ? container.map(restOf) : mapValues(container, restOf);
  return holes.length > 0 ? { rest, holes } : { rest: container };
}
