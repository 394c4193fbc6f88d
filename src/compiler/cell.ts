import { type Json, isJsonObject } from '../base/json.js';
import type { Reducer } from '../ir/reducers.js';
import { comparePositions } from './run-state.js';

/** One field in one frame. Undefined is the value of a field that nothing has set. */
export interface Cell {
  read(): Json | undefined;
  write(position: readonly number[], value: Json): void;
  reset(position: readonly number[], value: Json | undefined): void;
}

export function createCell(initial: Json | undefined, reducer: Reducer | undefined): Cell {
  return reducer ? reducedCell(initial, reducer) : replacedCell(initial);
}

function replacedCell(value: Json | undefined): Cell {
  const replace = (_: readonly number[], next: Json | undefined) => void (value = next);
  return { read: () => value, write: replace, reset: replace };
}

type Update = { position: readonly number[] } & ({ add: Json } | { restart: Json | undefined });

/**
 * Reduces its writes in the order of their positions, whatever order they came in. It does so only when read, so that
 * a loop that appends and never looks pays for its list once.
 */
function reducedCell(initial: Json | undefined, reducer: Reducer): Cell {
  const updates: Update[] = [];
  let reduced = { count: 0, value: initial };

  function insert(update: Update): void {
    const index = updates.findLastIndex((other) => comparePositions(other.position, update.position) <= 0) + 1;
    updates.splice(index, 0, update);
    if (index < reduced.count) reduced = { count: 0, value: initial };
  }

  return {
    read() {
      if (reduced.count === updates.length) return reduced.value;
      let value = shallowCopy(reduced.value);
      for (const update of updates.slice(reduced.count)) {
        value = 'add' in update ? reducer.reduce(value ?? null, shallowCopy(update.add)) : shallowCopy(update.restart);
      }
      reduced = { count: updates.length, value };
      return value;
    },
    write(position, add) {
      if (add !== null) insert({ position, add });
    },
    reset: (position, restart) => insert({ position, restart }),
  };
}

/** A reducer may change what it is given, and values that were handed out must never change. */
function shallowCopy(value: Json): Json;
function shallowCopy(value: Json | undefined): Json | undefined;
function shallowCopy(value: Json | undefined): Json | undefined {
  if (Array.isArray(value)) return [...value];
  return isJsonObject(value) ? { ...value } : value;
}
