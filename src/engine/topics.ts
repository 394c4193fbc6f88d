/** Notified when the run has new events, and with the status when it has a new one or a run below it waits. */
export function runTopic(runId: string): string {
  return `run:${runId}`;
}

/** Notified with the JSON text of `{ runId, status }`, each time a run of the workspace gets a status. */
export function workspaceTopic(workspaceId: string): string {
  return `workspace:${workspaceId}`;
}

/** Notified when the worker that holds the run should look at its rows again. */
export function holderTopic(runId: string): string {
  return `holder:${runId}`;
}
