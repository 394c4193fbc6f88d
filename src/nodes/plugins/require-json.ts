import { jsonPointer } from '../../base/json.js';

/**
 * Throws unless the value would come back from storage as it is. Otherwise a run would go one way in memory and
 * another after a restart. `sound` holds the inner objects that need no second look.
 */
export function requireJson<Value>(value: Value, subject: string, sound = new WeakSet<object>()): Value {
  const path: PropertyKey[] = [];
  const around = new Set<object>();

  function refuse(what: string): never {
    throw new Error(
      `${subject} is not JSON: it ${path.length > 0 ? `has ${what} at ${jsonPointer(path)}` : `is ${what}`}.`,
    );
  }

  function visit(part: unknown): void {
    if (part === null || typeof part === 'string' || typeof part === 'boolean' || Number.isFinite(part)) return;
    if (part === undefined || typeof part === 'number') refuse(String(part));
    if (typeof part !== 'object') refuse(`a ${typeof part}`);
    if (path.length > 0 && sound.has(part)) return;
    if (around.has(part)) refuse('a cycle');
    if (!Array.isArray(part) && !isPlain(part)) refuse(`an instance of ${part.constructor.name}`);

    around.add(part);
    for (const [key, child] of Array.isArray(part) ? part.entries() : Object.entries(part)) {
      path.push(key);
      visit(child);
      path.pop();
    }
    around.delete(part);
    if (path.length > 0) sound.add(part);
  }

  visit(value);
  return value;
}

function isPlain(object: object): boolean {
  const prototype: unknown = Object.getPrototypeOf(object);
  return prototype === null || prototype === Object.prototype;
}
