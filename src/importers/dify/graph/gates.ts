import { required } from '../../../base/required.js';
import { quote } from '../../../ir/findings.js';
import type { Block } from '../canvas.js';
import type { Draft, IrNode } from '../step.js';
import type { Turn } from './races.js';

/**
 * Makes a node wait for others without letting them start it. Two empty steps lead to it, and it needs both: its own
 * paths lead to the one, and the nodes that it waits for to the other.
 */
export function gateOf(draft: Draft, { block, waitsFor }: Turn, idOf: (block: Block) => string) {
  const nodeId = idOf(block);
  const reachedId = draft.claimId(`${nodeId}_reached`);
  const turnId = draft.claimId(`${nodeId}_turn`);
  draft.notices.push({
    code: 'IMPORT_CHANGED',
    nodeId,
    message: `It now waits for ${waitsFor.map((other) => quote(idOf(other))).join(' and ')}, so that they cannot race for a variable.`,
    hint: 'Dify leaves their order to chance. Check that this is the one that you want.',
  });

  function before([first, ...rest]: IrNode[]): IrNode[] {
    const next = [required(first).id];
    return [
      ...[reachedId, turnId].map((id) => ({ id, type: 'assign', next })),
      { ...required(first), join: 'all' },
      ...rest,
    ];
  }
  return { turnId, waitsFor, before };
}
