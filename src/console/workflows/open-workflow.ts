import { useOutletContext } from 'react-router';
import type { WorkflowHeadingFragment } from '../generated/graphql.js';

export interface OpenWorkflow {
  workflow: WorkflowHeadingFragment;
  /** Call it after changing what the frame's header shows: the name, the live version or the canary. */
  reload(this: void): void;
}

/** Below `WorkflowFrame`. */
export function useWorkflow(): OpenWorkflow {
  return useOutletContext();
}
