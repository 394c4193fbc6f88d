import { useState } from 'react';
import { type Json, own, withKey } from '../../api/json.js';
import { objectIn } from '../loose.js';
import { type Slot, pointerOf, slotAt } from '../slot.js';

interface Kept {
  id: number;
  text: string;
  /** What the IR has it under. Null for a new row, whose `value` is kept here until it has a name. */
  key: string | null;
  value?: Json;
  /** Its key before this spell of typing. It goes back to that while the text is empty or taken. */
  was?: string | null;
}

export interface Row {
  id: number;
  text: string;
  isNew: boolean;
  problem: string | undefined;
  slot: Slot;
  rename(this: void, text: string): void;
  /** Its name is no longer being typed. */
  settle(this: void): void;
  remove(this: void): void;
}

/** The keys of an object as rows, which keep their places and their identities while they are renamed. */
export function useRows(slot: Slot): { rows: Row[]; add(this: void, value: Json): void } {
  const object = objectIn(slot.value);
  const [stored, store] = useState<Kept[]>([]);
  const kept = reconcile(stored, Object.keys(object));

  function rowOf(row: Kept, index: number): Row {
    const { id, key, text } = row;
    const value = (key === null ? row.value : own(object, key)) ?? null;
    const isFree = (name: string) => name === key || (name !== '' && !Object.hasOwn(object, name));

    function rename(name: string) {
      const { was = key } = row;
      const to = isFree(name) ? name : was === null || isFree(was) ? was : key;
      store(kept.with(index, { id, text: name, key: to, value, was }));
      if (to === key) return;
      const entries = Object.entries(key === null ? withKey(object, name, value) : object)
        .map(([other, held]) => [other === key ? to : other, held] as const)
        .filter((entry): entry is [string, Json] => entry[0] !== null);
      slot.set(Object.fromEntries(entries), `${pointerOf(slot.at)} ${id}`);
    }

    function remove() {
      store(kept.toSpliced(index, 1));
      if (key !== null) slot.set(withKey(object, key, undefined));
    }

    const settle = () => store(kept.with(index, { ...row, was: undefined }));
    const unsaved: Slot = {
      at: [...slot.at, `\0${id}`],
      value,
      set: (next) => store(kept.with(index, { ...row, value: next })),
    };
    return {
      id,
      text,
      isNew: key === null,
      problem: problemOf(row),
      slot: key === null ? unsaved : slotAt(slot, key),
      rename,
      remove,
      settle,
    };
  }

  return { rows: kept.map(rowOf), add: (value) => store([...kept, { id: nextId(kept), key: null, text: '', value }]) };
}

const nextId = (rows: Kept[]) => rows.reduce((next, { id }) => Math.max(next, id + 1), 0);

/** Follows changes from elsewhere. A key that has come takes the row of one that has gone, as when a renaming is undone. */
function reconcile(stored: Kept[], keys: string[]): Kept[] {
  const [present, known] = [new Set(keys), new Set(stored.map(({ key }) => key))];
  const come = keys.filter((key) => !known.has(key));
  const rows = stored.flatMap((row): Kept[] => {
    if (row.key === null || present.has(row.key)) return [row];
    const key = come.shift();
    return key === undefined ? [] : [{ id: row.id, key, text: key }];
  });
  const first = nextId(stored);
  return [...rows, ...come.map((key, index) => ({ id: first + index, key, text: key }))];
}

function problemOf({ key, text }: Kept): string | undefined {
  if (text === key) return undefined;
  const cause = text === '' ? 'It needs a name.' : 'That name is taken.';
  return `${cause} ${key === null ? 'It is not saved yet.' : `It is still saved as “${key}”.`}`;
}
