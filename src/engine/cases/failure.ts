import { shorten } from '../../ir/values/wording.js';
import type { Place } from '../rehearsal/rehearsal.js';

/** Of one kind, in one case. More help nobody, and each wrong name costs a search for the one that was meant. */
export const MOST_FAILURES = 20;

/** One reason why a case did not pass. */
export interface CaseFailure {
  code: 'CASE_INVALID' | 'UNMOCKED' | 'TIME_LIMIT' | 'STATUS' | 'ERROR' | 'OUTPUT' | 'PATH' | 'REPLY';
  message: string;
  /** In the workflow itself: for a node of a child, the one that runs the child. */
  nodeId?: string;
}

/** Such as `"pay" in the child of "refund"`. */
export function nameOfNode(nodeId: string, path: Pick<Place, 'nodeId'>[]): string {
  const ids = [nodeId, ...path.map((parent) => parent.nodeId).toReversed()];
  return ids.map((id) => `"${shorten(id)}"`).join(' in the child of ');
}
