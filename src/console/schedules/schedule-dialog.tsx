import { Checkbox, Fieldset, Select, TextInput } from '@mantine/core';
import { useState } from 'react';
import { type JsonObject, isObject, own } from '../api/json.js';
import { useAction } from '../api/use-action.js';
import { useRead } from '../api/use-read.js';
import { FieldsForm } from '../forms/fields-form.js';
import { graphql } from '../generated/index.js';
import { WorkflowSelect } from '../runs/workflow-select.js';
import { useWorkspace } from '../shell/viewer.js';
import { FormDialog } from '../ui/form-dialog.js';
import { Loaded } from '../ui/loaded.js';
import { TimingFields } from './timing-fields.js';
import { readTiming, toCron } from './timing.js';
import type { Schedule } from './use-schedules.js';

const INPUT_SCHEMA = graphql(`
  query InputToSchedule($id: ID!) {
    workflow(id: $id) {
      inputSchema
    }
  }
`);

const CREATE = graphql(`
  mutation CreateSchedule($input: ScheduleCreateInput!) {
    payload: scheduleCreate(input: $input) {
      userErrors {
        ...Refusal
      }
    }
  }
`);

const UPDATE = graphql(`
  mutation UpdateSchedule($input: ScheduleUpdateInput!) {
    payload: scheduleUpdate(input: $input) {
      userErrors {
        ...Refusal
      }
    }
  }
`);

const ZONES = ['UTC', ...Intl.supportedValuesOf('timeZone')];

interface Props {
  /** Without it, a new one is made. */
  schedule?: Schedule;
  /** Without it, the dialog asks. */
  workflowId: string | undefined;
  onSaved(this: void): void;
  onClose(this: void): void;
}

export function ScheduleDialog({ schedule, workflowId: givenId, onSaved, onClose }: Props) {
  const workspace = useWorkspace();
  const [workflowId, setWorkflowId] = useState(givenId ?? null);
  const [name, setName] = useState(schedule?.name ?? '');
  const [timing, setTiming] = useState(readTiming(schedule?.cron ?? '0 9 * * *'));
  const [timeZone, setTimeZone] = useState(schedule?.timeZone ?? Intl.DateTimeFormat().resolvedOptions().timeZone);
  const [skips, setSkips] = useState(schedule?.overlap !== 'ALLOW');
  const [input, setInput] = useState<JsonObject>();
  const create = useAction(CREATE);
  const update = useAction(UPDATE);

  async function submit() {
    const settings = {
      name: name.trim() || undefined,
      cron: toCron(timing),
      timeZone,
      overlap: skips ? 'SKIP' : 'ALLOW',
      input,
    } as const;
    const saved = schedule
      ? await update.run({ input: { ...settings, scheduleId: schedule.id } })
      : await create.run({ input: { ...settings, workflowId: workflowId ?? '' } });
    if (!saved) return;
    onSaved();
    onClose();
  }

  return (
    <FormDialog
      title={schedule ? `Edit ${schedule.name}` : 'New schedule'}
      submit={schedule ? 'Save' : 'Create'}
      size="lg"
      action={schedule ? update : create}
      onSubmit={submit}
      onClose={onClose}
    >
      {!givenId && (
        <WorkflowSelect
          label="Workflow"
          required
          liveOnly
          workspaceId={workspace.id}
          value={workflowId}
          onChange={(id) => (setWorkflowId(id), setInput(undefined))}
        />
      )}
      <TextInput
        label="Name"
        placeholder="By default, the workflow's key"
        required={schedule !== undefined}
        data-autofocus={givenId}
        value={name}
        onChange={({ currentTarget }) => setName(currentTarget.value)}
      />
      <TimingFields timing={timing} onChange={setTiming} />
      <Select
        label="Time zone"
        searchable
        limit={50}
        allowDeselect={false}
        nothingFoundMessage="No such zone"
        data={[...new Set([timeZone, ...ZONES])]}
        value={timeZone}
        onChange={(zone) => zone && setTimeZone(zone)}
      />
      <Checkbox
        label="Skip a tick while the run before it is unfinished"
        checked={skips}
        onChange={({ currentTarget }) => setSkips(currentTarget.checked)}
      />
      {workflowId && (
        <InputFields
          key={workflowId}
          workflowId={workflowId}
          value={input ?? (isObject(schedule?.input) ? schedule.input : {})}
          onChange={setInput}
        />
      )}
    </FormDialog>
  );
}

function InputFields({
  workflowId,
  value,
  onChange,
}: {
  workflowId: string;
  value: JsonObject;
  onChange(this: void, value: JsonObject): void;
}) {
  return (
    <Loaded reading={useRead(INPUT_SCHEMA, { id: workflowId })}>
      {({ workflow }) => {
        const schema = workflow?.inputSchema ?? null;
        const properties = own(schema, 'properties');
        if (!isObject(properties) || Object.keys(properties).length === 0) return null;
        // A value for a field that the live version has dropped could be neither seen nor saved.
        const known = (given: JsonObject) =>
          Object.fromEntries(Object.entries(given).filter(([key]) => Object.hasOwn(properties, key)));
        return (
          <Fieldset legend="Input of each run">
            <FieldsForm schema={schema} value={value} onChange={(given) => onChange(known(given))} />
          </Fieldset>
        );
      }}
    </Loaded>
  );
}
