import { type Json, type JsonObject, isObject } from '../api/json.js';
import { type Path, valueAt, withValueAt } from '../ir/nodes.js';

export interface PartProps {
  value: JsonObject;
  onChange(this: void, value: JsonObject): void;
}

/** Binds controls to places in a case, or in a part of one. What no control shows stays as it was written. */
export function bind({ value, onChange }: PartProps) {
  const set = (path: Path, next: Json | undefined) => onChange(withPruned(value, path, next));
  return {
    set,
    json: (...path: Path) => ({ value: valueAt(value, path), onChange: (next: Json | undefined) => set(path, next) }),
    text(this: void, ...path: Path) {
      const text = valueAt(value, path);
      return {
        value: typeof text === 'string' ? text : '',
        onChange: (event: { currentTarget: { value: string } }) => set(path, event.currentTarget.value || undefined),
      };
    },
    number(this: void, ...path: Path) {
      const number = valueAt(value, path);
      return {
        value: typeof number === 'number' ? number : '',
        allowDecimal: false,
        allowNegative: false,
        onChange: (next: number | string) => set(path, next === '' ? undefined : Number(next)),
      };
    },
  };
}

/** An emptied `error` would still expect a failure, so it goes with its last key. An empty `fails` is a mock. */
function withPruned(root: JsonObject, path: Path, value: Json | undefined): JsonObject {
  const changed = withValueAt(root, path, value);
  const holder = path.slice(0, -1);
  const rest = valueAt(changed, holder);
  const isSpent = holder.length > 0 && holder[0] !== 'fails' && isObject(rest) && Object.keys(rest).length === 0;
  return isSpent ? withPruned(changed, holder, undefined) : changed;
}
