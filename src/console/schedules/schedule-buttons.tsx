import { useState } from 'react';
import { useAction } from '../api/use-action.js';
import { graphql } from '../generated/index.js';
import { Confirm } from '../ui/confirm.js';
import { announceRefusals } from '../ui/refusals.js';
import { RowButton, RowButtons } from '../ui/row-button.js';
import { ScheduleDialog } from './schedule-dialog.js';
import type { Schedule } from './use-schedules.js';

const PAUSE = graphql(`
  mutation PauseSchedule($input: SchedulePauseInput!) {
    payload: schedulePause(input: $input) {
      userErrors {
        ...Refusal
      }
    }
  }
`);

const RESUME = graphql(`
  mutation ResumeSchedule($input: ScheduleResumeInput!) {
    payload: scheduleResume(input: $input) {
      userErrors {
        ...Refusal
      }
    }
  }
`);

const DELETE = graphql(`
  mutation DeleteSchedule($input: ScheduleDeleteInput!) {
    payload: scheduleDelete(input: $input) {
      userErrors {
        ...Refusal
      }
    }
  }
`);

export function ScheduleButtons({ schedule, onChanged }: { schedule: Schedule; onChanged(this: void): void }) {
  const { id, name, paused, workflow } = schedule;
  const [dialog, setDialog] = useState<'edit' | 'delete'>();
  const toggle = useAction(paused ? RESUME : PAUSE, announceRefusals);
  const variables = { input: { scheduleId: id } };
  const close = () => setDialog(undefined);

  return (
    <RowButtons>
      <RowButton
        verb={paused ? 'Resume' : 'Pause'}
        of={name}
        onClick={() => void toggle.run(variables).then(onChanged)}
      />
      <RowButton verb="Edit" of={name} onClick={() => setDialog('edit')} />
      <RowButton verb="Delete" danger of={name} onClick={() => setDialog('delete')} />
      {dialog === 'edit' && (
        <ScheduleDialog schedule={schedule} workflowId={workflow.id} onSaved={onChanged} onClose={close} />
      )}
      {dialog === 'delete' && (
        <Confirm
          title={`Delete ${name}?`}
          submit="Delete"
          mutation={DELETE}
          variables={variables}
          onDone={onChanged}
          onClose={close}
        >
          It starts no more runs. Those that it has started stay.
        </Confirm>
      )}
    </RowButtons>
  );
}
