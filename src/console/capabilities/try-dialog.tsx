import { Alert, Button, Divider, Group, Modal, Stack, Text } from '@mantine/core';
import { useState } from 'react';
import { type JsonObject, isObject, own } from '../api/json.js';
import { useAction } from '../api/use-action.js';
import { FieldsForm } from '../forms/fields-form.js';
import type { TrialOutcomeFragment } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { useFocusGivenBack } from '../ui/form-dialog.js';
import { formatDuration } from '../ui/format.js';
import { JsonView } from '../ui/json-view.js';
import { Message } from '../ui/message.js';
import { Refusals } from '../ui/refusals.js';
import { StatusBadge } from '../ui/status-badge.js';
import { FieldList } from './field-list.js';
import { type Edits, type Field, toInput } from './fields.js';
import type { AnyKind, Capability } from './kind.js';

graphql(`
  fragment TrialOutcome on Trial {
    result
    durationMs
    error {
      code
      message
      hint
    }
  }
`);

const ANY_INPUT: Field = {
  path: 'input',
  label: 'Input',
  control: 'json',
  description: 'Its schema names no fields, so give its inputs as a JSON object.',
  placeholder: '{}',
};

interface Props<Item extends Capability> {
  trial: NonNullable<AnyKind<Item>['trial']>;
  idKey: string;
  item: Item;
  onClose(this: void): void;
}

export function TryDialog<Item extends Capability>({ trial, idKey, item, onClose }: Props<Item>) {
  useFocusGivenBack();
  const [edits, setEdits] = useState<Edits>({});
  const [values, setValues] = useState<JsonObject>({});
  const call = useAction(trial.mutation);
  const schema = trial.inputSchema?.(item) ?? null;
  const hasForm = isObject(own(schema, 'properties'));
  const fields = trial.inputSchema && !hasForm ? [ANY_INPUT] : (trial.fields?.(item) ?? []);
  const input = { [idKey]: item.id, ...(hasForm ? { input: values } : toInput(fields, edits, false)) };

  return (
    <Modal opened onClose={onClose} title={`Try ${item.name}`} size="lg" closeOnClickOutside={false}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          void call.run({ input: input as never });
        }}
      >
        <Stack>
          <Text size="sm" c="dimmed">
            {trial.effect(item)}
          </Text>
          {hasForm && <FieldsForm schema={schema} value={values} onChange={setValues} />}
          <FieldList fields={fields} edits={edits} onChange={setEdits} refusals={call.refusals} />
          <Refusals refusals={call.refusals} />
          <Group justify="flex-end">
            <Button type="submit" loading={call.busy}>
              Try
            </Button>
          </Group>
          <div role="status">{call.last?.trial && <Outcome {...call.last.trial} />}</div>
        </Stack>
      </form>
    </Modal>
  );
}

function Outcome({ result, error, durationMs }: TrialOutcomeFragment) {
  return (
    <Stack gap="xs">
      <Divider />
      <Group gap="xs">
        <StatusBadge status={error ? 'FAILED' : 'COMPLETED'} />
        <Text size="sm" c="dimmed">
          in {formatDuration(durationMs)}
        </Text>
      </Group>
      {error ? (
        <Alert color="red" title={error.code} style={{ overflowWrap: 'anywhere' }}>
          <Message text={error.message} />
          {error.hint && (
            <Text size="sm" mt="xs">
              <Message text={error.hint} />
            </Text>
          )}
        </Alert>
      ) : (
        <JsonView value={result} />
      )}
    </Stack>
  );
}
