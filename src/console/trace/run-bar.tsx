import { Button, Group, Text } from '@mantine/core';
import { CircleStop, FlaskConical } from 'lucide-react';
import { useState } from 'react';
import { CancelDialog } from '../runs/cancel-dialog.js';
import { useViewer } from '../shell/viewer.js';
import { formatCount, formatDuration } from '../ui/format.js';
import { StatusBadge } from '../ui/status-badge.js';
import { SaveCaseDialog } from './save-case-dialog.js';
import { useMay } from './trace-context.js';
import classes from './trace.module.css';
import type { RunView } from './use-live-run.js';
import { useNow } from './use-now.js';
import { isOver } from './use-progress.js';

/** How the run stands, and what can be done with the whole of it. */
export function RunBar({ run }: { run: RunView }) {
  const may = useMay(run);
  const isOwn = useViewer().principal.id === run.startedBy.id;
  const [dialog, setDialog] = useState<'cancel' | 'case'>();
  const close = () => setDialog(undefined);
  const now = useNow(!isOver(run));

  const elapsed = Math.max((run.finishedAt ? Date.parse(run.finishedAt) : now) - Date.parse(run.createdAt), 0);
  const steps = run.nodes.reduce((sum, { stepCount }) => sum + stepCount, 0);
  const mayCancel = !isOver(run) && (may('runs.cancel') || (isOwn && may('runs.start')));
  const makesCase = ['COMPLETED', 'FAILED'].includes(run.status) && run.detail === 'FULL';

  return (
    <Group gap="xs" wrap="nowrap" className={classes.bar}>
      <Group role="status" aria-label="Run status" flex="none">
        <StatusBadge status={run.status} />
      </Group>
      <Text size="xs" c="dimmed" flex={1} truncate>
        {formatDuration(elapsed)} · {formatCount(steps)} {steps === 1 ? 'step' : 'steps'}
      </Text>
      {mayCancel && (
        <Button
          variant="default"
          size="compact-xs"
          leftSection={<CircleStop size={12} />}
          onClick={() => setDialog('cancel')}
        >
          Cancel run
        </Button>
      )}
      {makesCase && may('workflows.edit') && may('workflows.read') && (
        <Button
          variant="default"
          size="compact-xs"
          leftSection={<FlaskConical size={12} />}
          onClick={() => setDialog('case')}
        >
          Save as test case
        </Button>
      )}
      {dialog === 'case' && <SaveCaseDialog run={run} onClose={close} />}
      {dialog === 'cancel' && <CancelDialog run={run} onClose={close} />}
    </Group>
  );
}
