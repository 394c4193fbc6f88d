import { ActionIcon, Badge, Button, Group, SegmentedControl, Text, Tooltip } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { Download, type LucideIcon, Play, Redo2, Undo2 } from 'lucide-react';
import { useState } from 'react';
import type { PlacedNode } from '../ir/nodes.js';
import { PublishDialog } from '../release/publish-dialog.js';
import { useWorkspace } from '../shell/viewer.js';
import { ExportDialog } from '../workflows/export-dialog.js';
import { useWorkflow } from '../workflows/open-workflow.js';
import type { DraftState, DraftStore } from './draft-store.js';
import classes from './editor.module.css';
import { Problems } from './problems.js';
import type { Show, View } from './use-view.js';

interface Props {
  store: DraftStore;
  draft: DraftState;
  nodes: PlacedNode[];
  view: View;
  show: Show;
  /** Saves the draft, or says why not. */
  saveFirst(this: void): Promise<boolean>;
}

const VIEWS = [
  { value: 'canvas', label: 'Canvas' },
  { value: 'json', label: 'JSON' },
];

export function Toolbar({ store, draft, nodes, view, show, saveFirst }: Props) {
  const { may } = useWorkspace();
  const { workflow, reload } = useWorkflow();
  const [dialog, setDialog] = useState<'export' | 'publish'>();
  const close = () => setDialog(undefined);
  const isBroken = draft.typed?.problem !== undefined;

  function notePublished(version: string) {
    close();
    reload();
    notifications.show({ color: 'teal', message: `Version ${version} is published.` });
  }

  return (
    <Group className={classes.toolbar} gap="xs" role="group" aria-label="Editor">
      <SegmentedControl
        size="xs"
        aria-label="View"
        data={VIEWS}
        value={view.view === 'json' ? 'json' : 'canvas'}
        onChange={(value) => show({ view: value === 'json' ? value : null })}
      />
      {may('workflows.edit') ? (
        <>
          <Group gap={0}>
            <Tool label="Undo" icon={Undo2} onClick={store.undo} disabled={isBroken || !draft.past[0]} />
            <Tool label="Redo" icon={Redo2} onClick={store.redo} disabled={isBroken || !draft.future[0]} />
          </Group>
          <SaveStatus kind={isBroken ? 'refused' : draft.save.kind} />
        </>
      ) : (
        <Badge color="gray">Read only</Badge>
      )}
      <Group gap="xs" ml="auto">
        <Problems
          findings={draft.findings}
          nodes={nodes}
          onChoose={(node) => show({ node, view: null, panel: null })}
        />
        {may('capabilities.read') && <Tool label="Export" icon={Download} onClick={() => setDialog('export')} />}
        {may('workflows.edit') && may('runs.start') && (
          <Button
            size="xs"
            variant="default"
            leftSection={<Play size={14} />}
            onClick={() => show({ panel: 'test', view: null })}
          >
            Test
          </Button>
        )}
        {may('workflows.publish') && (
          <Button size="xs" onClick={() => void saveFirst().then((isSaved) => isSaved && setDialog('publish'))}>
            Publish
          </Button>
        )}
      </Group>
      {dialog === 'export' && <ExportDialog workflow={workflow} saveDraft={store.flush} onClose={close} />}
      {dialog === 'publish' && (
        <PublishDialog
          workflowId={workflow.id}
          revision={draft.stored.revision}
          onClose={close}
          onPublished={notePublished}
        />
      )}
    </Group>
  );
}

function SaveStatus({ kind }: { kind: DraftState['save']['kind'] }) {
  const fine = kind === 'saved' ? 'Saved' : kind === 'saving' ? 'Saving…' : undefined;
  return (
    <Text size="xs" c={fine ? 'dimmed' : 'red'} fw={fine ? undefined : 600} role="status" aria-label="Draft">
      {fine ?? 'Not saved'}
    </Text>
  );
}

interface ToolProps {
  label: string;
  icon: LucideIcon;
  onClick(this: void): void;
  disabled?: boolean;
}

function Tool({ label, icon: Icon, ...rest }: ToolProps) {
  return (
    <Tooltip label={label}>
      <ActionIcon variant="subtle" color="gray" size={30} className={classes.tool} aria-label={label} {...rest}>
        <Icon size={16} />
      </ActionIcon>
    </Tooltip>
  );
}
