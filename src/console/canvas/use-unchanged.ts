import { useState } from 'react';

/** Swaps each element for the last one with its id if they are equal, so that React Flow draws only what has changed. */
export function useUnchanged<Element extends { id: string }>(elements: Element[]): Element[] {
  const [last, setLast] = useState(elements);
  const known = new Map(last.map((element) => [element.id, element]));
  const kept = elements.map((element) => (isEqual(known.get(element.id), element) ? known.get(element.id)! : element));
  if (isEqual(kept, last)) return last;
  setLast(kept);
  return kept;
}

export function isEqual(a: unknown, b: unknown): boolean {
  if (a === b || Object.is(a, b)) return true;
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b) return false;
  const entries = Object.entries(a);
  return (
    entries.length === Object.keys(b).length && entries.every(([key, value]) => isEqual(value, Reflect.get(b, key)))
  );
}
