import { type Place, within } from '../findings.js';
import type { OutlineNode, Write } from '../parsing/outline.js';
import { stateReadsOf } from '../parsing/read-parts.js';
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
}

export function accessesOf(node: OutlineNode, body: Accesses | undefined): Accesses {
  const result = resultOf(node);
  const reads = stateReadsOf(node)
    .filter(({ source, read }) => read.field !== 'sys' && !isShadowed(source, read, result))
    .map(({ source, read }): StateRead => {
      // An end that hands a field on as it is reports that it was not set, which is no accident.
      const handsOn =
        node.spec.flow === 'end' && source.part.part === 'mapping' && read.by === 'path' && read.at.at(-1) !== '$expr';
      return {
        ...within(source, ...read.at),
        field: read.field,
        expectsNull: read.guarded || handsOn,
        testsNull: read.guarded && source.part.part === 'predicate',
      };
    });
  // A failure that has nowhere to go ends the run, and writes nothing.
  const writes = node.writes.filter(({ when }) => when !== 'error' || node.exits.has('errorNext') || !node.intact);
  return {
    reads: [...reads, ...(body?.reads ?? []).map((read) => ({ ...read, testsNull: false }))],
    writes: [...writes, ...(body?.writes ?? []).map((write) => ({ ...write, inBody: true }))],
  };
}
