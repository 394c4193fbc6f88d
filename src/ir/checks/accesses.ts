import { type Place, withinValue } from '../findings.js';
import type { OutlineNode, Write } from '../parsing/outline.js';
import { rootOf, stateReadsOf } from '../parsing/read-parts.js';
import type { Awaited } from './background.js';
import { isShadowed, resultOf } from './names.js';

/** What a node does with the state, together with what its body does with fields outside itself. */
export interface Accesses {
  reads: StateRead[];
  writes: StateWrite[];
}

export interface StateRead extends Place {
  /** Null for the whole state. */
  field: string | null;
  /** Whether the author has allowed for null. */
  expectsNull: boolean;
  /** Whether it is a branch's test for null, which the nodes behind the branch may rely on. */
  testsNull: boolean;
  /** For a read in a body, whether the body itself has set the field by then. */
  setInBody?: 'always' | 'sometimes';
}

export interface StateWrite extends Write {
  /** A body may run no pass at all. */
  inBody?: boolean;
  /** It is the result of a background node that may not have been started. */
  doubtful?: boolean;
}

export function accessesOf(node: OutlineNode, body: Accesses | undefined, awaited: Awaited | undefined): Accesses {
  const own = directAccesses(node, (overResult) => !overResult || !node.background);
  const taken = awaited && directAccesses(awaited.node, (overResult) => overResult);
  return {
    reads: [
      ...own.reads,
      ...(taken?.reads ?? []),
      ...(body?.reads ?? []).map((read) => ({ ...read, testsNull: false })),
    ],
    writes: [
      ...own.writes,
      ...(taken?.writes ?? []).map((write) => ({ ...write, doubtful: !awaited?.surely })),
      ...(body?.writes ?? []).map((write) => ({ ...write, inBody: true })),
    ],
  };
}

/** `counts` is asked whether to take the accesses of the node's `outputMapping`, and whether to take the others. */
function directAccesses(node: OutlineNode, counts: (overResult: boolean) => boolean): Accesses {
  const result = resultOf(node);
  const reads = stateReadsOf(node)
    .filter(({ source }) => counts(rootOf(source) === 'result'))
    .filter(({ source, read }) => read.field !== 'sys' && !isShadowed(source, read, result))
    .map(({ source, read }): StateRead => {
      // An end that hands a field on as it is reports that it was not set, which is no accident.
      const handsOn =
        node.spec.flow === 'end' && source.part.part === 'mapping' && read.by === 'path' && read.at.at(-1) !== '$expr';
      return {
        ...withinValue(source, read.at),
        field: read.field,
        expectsNull: read.guarded || handsOn,
        testsNull: read.guarded && source.part.part === 'predicate',
      };
    });
  // A failure that has nowhere to go ends the run, and writes nothing.
  const writes = node.writes.filter(({ when }) => when !== 'error' || node.exits.has('errorNext') || !node.intact);
  return { reads, writes: writes.filter(({ when }) => counts(when === 'result')) };
}
