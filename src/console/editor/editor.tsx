import { Splitter } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { Suspense, lazy, memo, useCallback, useEffect, useMemo, useState, useSyncExternalStore } from 'react';
import { useClient } from 'urql';
import { Canvas } from '../canvas/canvas.js';
import { useNodeTypes } from '../ir/node-types.js';
import { listNodes } from '../ir/nodes.js';
import { useWorkspace } from '../shell/viewer.js';
import { useLiveRun } from '../trace/use-live-run.js';
import { Loading } from '../ui/loaded.js';
import { useWorkflow } from '../workflows/open-workflow.js';
import { type Stored, connectDraft } from './draft-server.js';
import { createDraftStore } from './draft-store.js';
import classes from './editor.module.css';
import { LeaveGuard } from './leave-guard.js';
import { SaveNotice } from './save-notice.js';
import { SidePanel } from './side-panel.js';
import { Toolbar } from './toolbar.js';
import { useShortcuts } from './use-shortcuts.js';
import { useView } from './use-view.js';

const JsonEditor = lazy(async () => ({ default: (await import('./json-editor.js')).JsonEditor }));
const StillCanvas = memo(Canvas);

export function Editor({ opened }: { opened: Stored }) {
  const client = useClient();
  const workspace = useWorkspace();
  const { workflow, reload } = useWorkflow();
  const [store] = useState(() => createDraftStore(connectDraft(client, workspace.id, workflow.id), opened));
  const draft = useSyncExternalStore(store.subscribe, store.read);
  useEffect(() => store.start(), [store]);
  useShortcuts(store);

  const savedName = draft.stored.ir.name;
  const newName = typeof savedName === 'string' && savedName !== workflow.name ? savedName : undefined;
  useEffect(() => {
    if (newName !== undefined) reload();
  }, [newName, reload]);

  const [view, show] = useView();
  const run = useLiveRun(view.run);
  const types = useNodeTypes();
  const nodes = useMemo(() => listNodes(draft.ir, types), [draft.ir, types]);
  const nodeId = nodes.some(({ id }) => id === view.node) ? view.node : null;
  const isJson = view.view === 'json';
  const mayEdit = workspace.may('workflows.edit');
  const onChange = mayEdit && draft.typed?.problem === undefined ? store.edit : undefined;

  // Beside a trace, choosing a node shows its step.
  const select = useCallback(
    (node: string | null) => show(({ panel }) => ({ node, panel: node === null || panel === 'trace' ? panel : null })),
    [show],
  );
  const saveFirst = useCallback(async () => {
    const isSaved = !mayEdit || (await store.confirm());
    const isConflict = store.read().save.kind === 'conflict';
    const message = isConflict ? 'Choose which draft to keep first.' : 'Your changes have to be saved first.';
    if (!isSaved) notifications.show({ color: 'red', message });
    return isSaved;
  }, [store, mayEdit]);

  return (
    <>
      <Toolbar {...{ store, draft, nodes, view, show, saveFirst }} />
      <SaveNotice store={store} draft={draft} onOpenJson={isJson ? undefined : () => show({ view: 'json' })} />
      <div className={classes.stage}>
        <Splitter h="100%" lineSize={1} withHandle={false} inert={isJson} getHandleProps={nameHandle}>
          <Splitter.Pane defaultSize={100} className={classes.column}>
            {!isJson && (
              <StillCanvas
                ir={draft.ir}
                findings={draft.findings}
                lights={run?.lights}
                selectedId={nodeId}
                onSelect={select}
                onChange={onChange}
              />
            )}
          </Splitter.Pane>
          <Splitter.Pane defaultSize="400px" min="300px" max="800px">
            <SidePanel {...{ draft, nodes, nodeId, run, show, onChange, saveFirst }} panel={view.panel} />
          </Splitter.Pane>
        </Splitter>
        {isJson && (
          <div className={classes.cover}>
            <Suspense fallback={<Loading />}>
              <JsonEditor key={draft.generation} store={store} draft={draft} readOnly={!mayEdit} />
            </Suspense>
          </div>
        )}
      </div>
      {mayEdit && <LeaveGuard store={store} />}
    </>
  );
}

const nameHandle = () => ({ 'aria-label': 'Width of the side panel' });
