import { type Json, isJsonObject } from '../base/json.js';
import type { Field, FieldType } from './field.js';

/** How writes to a field add up. A field without one keeps its last write. */
export interface Reducer {
  name: string;
  /** The types of field that may use it, besides `any`. By default, all. */
  types?: readonly FieldType[];
  /** Whether any order of the same writes gives the same value, so that a diff may ignore the order of branches. */
  commutes?: boolean;
  /** What a write has to fit. By default, the field itself. */
  updateField?(field: Field, update: Json): Field;
  /**
   * Called with the writes in an order that never depends on timing, and again whenever the state is rebuilt, so it
   * must be pure. It may change the top level of `current` in place. A write of null never reaches it.
   */
  reduce(current: Json, update: Json): Json;
}

export function defineReducer(reducer: Reducer): Reducer {
  return reducer;
}

const append = defineReducer({
  name: 'append',
  types: ['array'],
  updateField: ({ items }, update) => (Array.isArray(update) ? { type: 'array', items } : (items ?? { type: 'any' })),
  reduce(current, update) {
    const list = Array.isArray(current) ? current : current === null ? [] : [current];
    for (const item of Array.isArray(update) ? update : [update]) list.push(item);
    return list;
  },
});

const sum = defineReducer({
  name: 'sum',
  commutes: true,
  types: ['number', 'integer'],
  updateField: ({ type }) => ({ type: type === 'integer' ? 'integer' : 'number' }),
  reduce: (current, update) => Number(current) + Number(update),
});

const merge = defineReducer({
  name: 'merge',
  types: ['object'],
  updateField: ({ properties = {} }) => ({
    type: 'object',
    properties: Object.fromEntries(
      Object.entries(properties).map(([name, { default: _, ...property }]) => [name, { ...property, required: false }]),
    ),
  }),
  reduce: (current, update) => ({ ...(isJsonObject(current) && current), ...(isJsonObject(update) && update) }),
});

export const builtInReducers = [append, sum, merge];
