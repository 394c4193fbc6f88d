/**
 * What becomes of the rows of each table that names a run, when the run's full period ends:
 *
 * - `deleted`: they go.
 * - `summarised`: `erase.ts` empties their columns of users' data, and the rest goes with the run.
 * - `released`: they go, and with them what no other run uses (see `collect.ts`).
 * - `apart`: they belong to a conversation, and go with that (see `conversations.ts`).
 * - `transient`: there are none, since the commit that finishes a run removes them.
 */
export const RUN_TABLES = {
  steps: 'summarised',
  decisions: 'summarised',
  approvals: 'summarised',
  waits: 'summarised',
  step_parts: 'deleted',
  recordings: 'deleted',
  events: 'deleted',
  blob_uses: 'released',
  file_uses: 'released',
  turns: 'apart',
  checkpoints: 'transient',
  checkpoint_writes: 'transient',
} as const;

export type RunTable = keyof typeof RUN_TABLES;

export function tablesThatAre(fate: (typeof RUN_TABLES)[RunTable]): RunTable[] {
  return (Object.keys(RUN_TABLES) as RunTable[]).filter((table) => RUN_TABLES[table] === fate);
}
