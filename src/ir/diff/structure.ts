import { own } from '../../base/json.js';
import { quote, within } from '../findings.js';
import { show } from '../values/wording.js';
import { type Change, fingerprint, listAll } from './change.js';
import { type Keys, type KindAt, editsOf } from './edits.js';
import type { Meaning, NodeMeaning } from './meaning.js';

export function compareHeadings(before: Meaning, after: Meaning): Change[] {
  return editsOf(before.heading, after.heading).map(({ at, clause, ...values }) => ({
    ...within({ path: '' }, ...at),
    ...values,
    summary: `In the workflow, ${clause}.`,
    level: 'patch',
  }));
}

/** One change for each field, of the workflow or of a loop's body. */
export function compareFields(before: Meaning, after: Meaning): Change[] {
  return union(after.graphs.keys(), before.graphs.keys()).flatMap((loopId) => {
    const [was, is] = [before.graphs.get(loopId), after.graphs.get(loopId)];
    const names = union(Object.keys(is?.declared ?? {}), Object.keys(was?.declared ?? {})).toSorted();
    return names.flatMap((name): Change[] => {
      const [from, to] = [was && own(was.declared, name), is && own(is.declared, name)];
      const clauses =
        from === undefined || to === undefined ? undefined : editsOf(from, to).map(({ clause }) => clause);
      if (clauses?.length === 0) return [];
      const field = `field ${quote(name)}${loopId === undefined ? '' : ` of ${quote(loopId)}`}`;
      const summary =
        clauses === undefined
          ? `The ${field} is ${to === undefined ? 'removed' : 'added'}.`
          : `In the ${field}, ${listAll(clauses)}.`;
      const path = (to === undefined ? was : is)?.outline.path ?? '';
      return [
        { ...within({ path, nodeId: loopId }, 'stateSchema', name), before: from, after: to, summary, level: 'patch' },
      ];
    });
  });
}

export function compareNodes(before: Meaning, after: Meaning): Change[] {
  const removed = [...before.nodes.values()].filter(({ outline }) => !after.nodes.has(outline.id));
  return [
    ...[...after.nodes].flatMap(([id, node]) => {
      const earlier = before.nodes.get(id);
      return earlier ? compareNode(earlier, node) : [{ ...atNode(node, 'is added', 'to'), after: node.keys }];
    }),
    ...removed.map((node) => ({ ...atNode(node, 'is removed', 'from'), before: node.keys })),
  ];
}

/** What is in one draft's `nodes` or `edges`, cannot be read, and is not in the other's. */
export function compareStrays(before: Meaning, after: Meaning): Change[] {
  const onlyIn = (side: Meaning, other: Meaning, key: 'before' | 'after', verb: string) => {
    const shared = new Set(other.strays.map(({ content }) => fingerprint(content)));
    return side.strays
      .filter(({ content }) => !shared.has(fingerprint(content)))
      .map(({ content, ...place }): Change => {
        const summary = `A node or an edge that has no place in the graph is ${verb}: ${show(content)}.`;
        return { ...place, [key]: content, summary, level: 'patch' };
      });
  };
  return [...onlyIn(after, before, 'after', 'added'), ...onlyIn(before, after, 'before', 'removed')];
}

function compareNode(before: NodeMeaning, after: NodeMeaning): Change[] {
  const { id, path } = after.outline;
  const whole = { path, nodeId: id, before: before.keys, after: after.keys, level: 'minor' } as const;
  const moves: Change[] = [];
  if (before.loopId !== after.loopId) {
    const where = after.loopId === undefined ? `out of ${quote(before.loopId ?? '')}` : `into ${quote(after.loopId)}`;
    moves.push({ ...whole, summary: `The node ${quote(id)} is moved ${where}.` });
  }
  const [was, is] = [show(before.keys.type ?? null), show(after.keys.type ?? null)];
  if (was !== is)
    return [...moves, { ...whole, summary: `The node ${quote(id)} is now of the type ${is} instead of ${was}.` }];

  const edits = editsOf(before.keys, after.keys, kindsOf(before, after)).map(({ at, clause, ...values }): Change => {
    const place = within((values.after === undefined ? before : after).outline, ...at);
    return { ...place, ...values, summary: `In the node ${quote(id)}, ${clause}.`, level: 'patch' };
  });
  return [...moves, ...edits];
}

/** By the shape of a path, since an item may have another index on each side. */
function kindsOf(...nodes: NodeMeaning[]): KindAt {
  const shapeOf = (at: readonly PropertyKey[]) => JSON.stringify(at.map((key) => (typeof key === 'number' ? 0 : key)));
  const parts = new Map(
    nodes.flatMap(({ outline }) => outline.parts.map(({ at, part }) => [shapeOf(at), part] as const)),
  );
  return (at: Keys) => {
    // `next` may be written only as edges.
    const part = at.length === 1 && at[0] === 'next' ? 'targets' : parts.get(shapeOf(at));
    return part === 'targets' ? 'exit' : part === 'template' ? 'prose' : undefined;
  };
}

function atNode({ outline: { id, path, spec }, loopId }: NodeMeaning, verb: string, preposition: string): Change {
  const where = loopId === undefined ? '' : ` ${preposition} ${quote(loopId)}`;
  return {
    path,
    nodeId: id,
    summary: `The ${spec.type && `${spec.type} `}node ${quote(id)} ${verb}${where}.`,
    level: 'minor',
  };
}

function union<Item>(first: Iterable<Item>, second: Iterable<Item>): Item[] {
  return [...new Set([...first, ...second])];
}
