import { Group, Text } from '@mantine/core';
import { useState } from 'react';
import { useAction } from '../api/use-action.js';
import { graphql } from '../generated/index.js';
import { FormDialog } from '../ui/form-dialog.js';
import { announceRefusals } from '../ui/refusals.js';
import { RowButton } from '../ui/row-button.js';
import { ScheduleDialog } from './schedule-dialog.js';
import type { Schedule } from './use-schedules.js';

const PAUSE = graphql(`
  mutation PauseSchedule($input: SchedulePauseInput!) {
    payload: schedulePause(input: $input) {
      userErrors {
        code
        message
        path
      }
    }
  }
`);

const RESUME = graphql(`
  mutation ResumeSchedule($input: ScheduleResumeInput!) {
    payload: scheduleResume(input: $input) {
      userErrors {
        code
        message
        path
      }
    }
  }
`);

const DELETE = graphql(`
  mutation DeleteSchedule($input: ScheduleDeleteInput!) {
    payload: scheduleDelete(input: $input) {
      userErrors {
        code
        message
        path
      }
    }
  }
`);

export function ScheduleButtons({ schedule, onChanged }: { schedule: Schedule; onChanged(this: void): void }) {
  const { id, name, paused, workflow } = schedule;
  const [dialog, setDialog] = useState<'edit' | 'delete'>();
  const toggle = useAction(paused ? RESUME : PAUSE, announceRefusals);
  const remove = useAction(DELETE);
  const variables = { input: { scheduleId: id } };
  const close = () => setDialog(undefined);

  return (
    <Group gap={2} justify="flex-end" wrap="nowrap">
      <RowButton
        verb={paused ? 'Resume' : 'Pause'}
        of={name}
        onClick={() => void toggle.run(variables).then(onChanged)}
      />
      <RowButton verb="Edit" of={name} onClick={() => setDialog('edit')} />
      <RowButton verb="Delete" of={name} onClick={() => setDialog('delete')} />
      {dialog === 'edit' && (
        <ScheduleDialog schedule={schedule} workflowId={workflow.id} onSaved={onChanged} onClose={close} />
      )}
      {dialog === 'delete' && (
        <FormDialog
          title={`Delete ${name}?`}
          submit="Delete"
          danger
          action={remove}
          onSubmit={async () => (await remove.run(variables)) && (close(), onChanged())}
          onClose={close}
        >
          <Text size="sm">It starts no more runs. Those that it has started stay.</Text>
        </FormDialog>
      )}
    </Group>
  );
}
