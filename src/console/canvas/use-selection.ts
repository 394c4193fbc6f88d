import { useLayoutEffect, useRef, useState } from 'react';
import { type Figure, keyOf } from './model/figures.js';
import { useStable } from './use-stable.js';

/** The keys of the selected nodes and edges. The page is told of a node only while it is the one node selected. */
export function useSelection(figures: Figure[], selectedId: string | null, onSelect: (id: string | null) => void) {
  const [keys, setKeys] = useState<ReadonlySet<string>>(() => new Set(selectedId === null ? [] : [keyOf(selectedId)]));
  /** A node to bring into view. It is a new object each time that is asked for. */
  const [sought, setSought] = useState(selectedId === null ? undefined : { key: keyOf(selectedId) });
  // React Flow reports one click as a change of nodes and a change of edges, with no render between them.
  const latest = useRef({ keys, id: selectedId });
  // The page's answer comes through the URL and may be late. Such an echo is not a change from outside.
  const told = useRef(new Set<string | null>());

  function set(next: ReadonlySet<string>, id: string | null) {
    const isNews = id !== latest.current.id;
    latest.current = { keys: next, id };
    setKeys(next);
    if (!isNews) return;
    told.current.add(id);
    onSelect(id);
  }

  useLayoutEffect(() => {
    if (selectedId === latest.current.id || told.current.has(selectedId)) return;
    told.current.clear();
    latest.current = { keys: new Set(selectedId === null ? [] : [keyOf(selectedId)]), id: selectedId };
    setKeys(latest.current.keys);
    if (selectedId !== null) setSought({ key: keyOf(selectedId) });
  }, [selectedId]);

  useLayoutEffect(() => {
    if (selectedId === latest.current.id) told.current.clear();
  });

  const apply = useStable((changes: { id: string; selected: boolean }[]) => {
    if (changes.length === 0) return;
    const next = new Set(latest.current.keys);
    for (const { id, selected } of changes) next[selected ? 'add' : 'delete'](id);
    const nodes = figures.filter(({ key }) => next.has(key));
    set(next, nodes.length === 1 ? nodes[0]!.placed.id : null);
  });

  /** Selects just these nodes, which need not be drawn yet, and brings the first into view. */
  const select = useStable((ids: string[]) => {
    set(new Set(ids.map(keyOf)), ids.length === 1 ? ids[0]! : null);
    if (ids.length > 0) setSought({ key: keyOf(ids[0]!) });
  });

  return { keys, sought, apply, select };
}
