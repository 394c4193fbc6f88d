import { Box, CloseButton, Tabs } from '@mantine/core';
import { memo, useCallback, useMemo, useState } from 'react';
import type { JsonObject } from '../api/json.js';
import { Inspector } from '../inspector/inspector.js';
import type { PlacedNode } from '../ir/nodes.js';
import { useWorkspace } from '../shell/viewer.js';
import { ChatPane } from '../testing/chat-pane.js';
import { RunForm } from '../testing/run-form.js';
import { TracePanel } from '../trace/trace-panel.js';
import type { LiveRun } from '../trace/use-live-run.js';
import { useWorkflow } from '../workflows/open-workflow.js';
import type { DraftState } from './draft-store.js';
import classes from './editor.module.css';
import { isChat } from './is-chat.js';
import type { Show } from './use-view.js';

const StillInspector = memo(Inspector);

interface Props {
  draft: DraftState;
  nodes: PlacedNode[];
  nodeId: string | null;
  run: LiveRun | undefined;
  panel: string | null;
  show: Show;
  onChange?(this: void, ir: JsonObject, control?: string): void;
  saveFirst(this: void): Promise<boolean>;
}

export function SidePanel({ draft, nodes, nodeId, run, panel, show, onChange, saveFirst }: Props) {
  const { may } = useWorkspace();
  const mayTest = may('workflows.edit') && may('runs.start');
  const tab = (panel === 'test' && mayTest) || (panel === 'trace' && run) ? panel : 'settings';
  const select = useCallback((node: string | null) => show({ node }), [show]);
  const panelOf = (name: string) => ({
    role: 'tabpanel',
    className: classes.panel,
    'aria-label': name,
    display: name.toLowerCase() === tab ? undefined : 'none',
  });

  return (
    <aside className={classes.side} aria-label="Side panel">
      <Tabs value={tab} onChange={(value) => show({ panel: value === 'settings' ? null : value })} pos="relative">
        <Tabs.List px="xs">
          <Tabs.Tab value="settings">Settings</Tabs.Tab>
          {mayTest && <Tabs.Tab value="test">Test</Tabs.Tab>}
          {run && <Tabs.Tab value="trace">Trace</Tabs.Tab>}
        </Tabs.List>
        {run && (
          <CloseButton
            aria-label="Close the run"
            title="Close the run"
            pos="absolute"
            top={4}
            right={8}
            onClick={() => show({ run: null, panel: tab === 'trace' ? null : panel })}
          />
        )}
      </Tabs>
      <Box {...panelOf('Settings')}>
        {tab === 'settings' && (
          <StillInspector
            key={draft.generation}
            ir={draft.ir}
            nodeId={nodeId}
            findings={draft.findings}
            onSelect={select}
            onChange={onChange}
          />
        )}
      </Box>
      <Box {...panelOf('Test')}>
        <Tester ir={draft.ir} nodes={nodes} isShown={tab === 'test'} show={show} saveFirst={saveFirst} />
      </Box>
      {run && (
        <Box {...panelOf('Trace')}>
          <TracePanel
            key={run.id}
            run={run}
            selectedNodeId={nodeId}
            onSelectNode={select}
            onOpenRun={(id) => show({ run: id })}
            beforeStart={saveFirst}
          />
        </Box>
      )}
    </aside>
  );
}

type TesterProps = Pick<Props, 'nodes' | 'show' | 'saveFirst'> & { ir: JsonObject; isShown: boolean };

/** Once it has been shown it stays, to keep what was typed or said. While it is hidden, it does not follow the edits. */
function Tester({ ir, nodes, isShown, show, saveFirst }: TesterProps) {
  const workflowId = useWorkflow().workflow.id;
  const [seen, setSeen] = useState<{ ir: JsonObject; nodes: PlacedNode[] }>();
  if (isShown && seen?.ir !== ir) setSeen({ ir, nodes });

  return useMemo(() => {
    if (!seen) return null;
    const shared = { workflowId, draft: seen.ir, beforeStart: saveFirst };
    if (isChat(seen.nodes)) return <ChatPane {...shared} onStarted={(run) => show({ run })} />;
    return (
      <Box p="md">
        <RunForm {...shared} onStarted={(run) => show({ run, panel: 'trace', node: null })} />
      </Box>
    );
  }, [seen, workflowId, saveFirst, show]);
}
