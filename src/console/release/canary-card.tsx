import { Button, Group, Paper, Progress, Stack, Text, Title } from '@mantine/core';
import { useState } from 'react';
import { useWorkspace } from '../shell/viewer.js';
import { formatTime } from '../ui/format.js';
import { AbortDialog, PromoteDialog, ShareDialog } from './canary-dialogs.js';
import { CanaryFigures } from './canary-figures.js';

interface Props {
  workflowId: string;
  live: string;
  canary: string;
  percent: number;
  since: string;
  onChanged(this: void): void;
}

const dialogs = { share: ShareDialog, promote: PromoteDialog, abort: AbortDialog };

export function CanaryCard({ since, onChanged, ...trial }: Props) {
  const { may } = useWorkspace();
  const [open, setOpen] = useState<keyof typeof dialogs>();
  const Dialog = open && dialogs[open];
  const close = () => setOpen(undefined);

  return (
    <Paper withBorder p="md" component="section" aria-label="Canary">
      <Stack gap="sm">
        <Group justify="space-between">
          <div>
            <Title order={2} size="h5">
              {trial.canary} is a canary, with {trial.percent}% of the runs
            </Title>
            <Text size="sm" c="dimmed">
              Since {formatTime(since)}. It goes on until someone promotes or aborts it.
            </Text>
          </div>
          {may('workflows.publish') && (
            <Group gap="xs">
              <Button variant="default" onClick={() => setOpen('share')}>
                Change share
              </Button>
              <Button variant="default" onClick={() => setOpen('abort')}>
                Abort
              </Button>
              <Button onClick={() => setOpen('promote')}>Promote</Button>
            </Group>
          )}
        </Group>
        <Progress value={trial.percent} color="orange" aria-label="The canary's share" />
        {may('runs.read') && <CanaryFigures {...trial} />}
      </Stack>
      {Dialog && <Dialog {...trial} onClose={close} onDone={() => (close(), onChanged())} />}
    </Paper>
  );
}
