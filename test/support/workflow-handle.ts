import { runHandle } from './run-handle.js';

const DRAFT = 'draft { ir revision diagnostics { code severity nodeId path message hint } }';

/** One workflow, as one client sees it. */
export function workflowHandle(client, id: string) {
  async function read(selection = `id key name liveVersion { version } inputSchema ${DRAFT}`) {
    const data = await client.query(`query ($id: ID!) { workflow(id: $id) { ${selection} } }`, { id });
    return data.workflow;
  }

  /** Saves over whatever revision is there, and gives the new draft. */
  async function save(ir) {
    const { draft } = await read('draft { revision }');
    const input = { workflowId: id, ir, expectedRevision: draft.revision };
    return (await client.mutate('workflowDraftSave', input, `workflow { ${DRAFT} }`)).workflow.draft;
  }

  /** Publishes this IR or else the draft, and gives the version's number. Options: `version`, `notes`. */
  async function publish(ir?, options = {}) {
    if (ir) await save(ir);
    const { version } = await client.mutate('workflowPublish', { workflowId: id, ...options }, 'version { version }');
    return version.version;
  }

  /** A promise of the run, on which its waits can be chained. Options: those of `runStart`. */
  function start(input = {}, options = {}) {
    const started = client
      .mutate('runStart', { workflowId: id, input, ...options }, 'run { id }')
      .then(({ run }) => runHandle(client, run.id));
    return Object.assign(started, {
      untilWaiting: () => started.then((run) => run.untilWaiting()),
      untilFinished: () => started.then((run) => run.untilFinished()),
      output: () => started.then((run) => run.output()),
      error: () => started.then((run) => run.error()),
    });
  }

  return { id, read, save, publish, start };
}
