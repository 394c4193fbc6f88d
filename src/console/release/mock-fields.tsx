import { Checkbox, Group, NumberInput, Select, Stack, Text, TextInput } from '@mantine/core';
import { type JsonObject, own } from '../api/json.js';
import { valueAt } from '../ir/nodes.js';
import { JsonField } from '../ui/json-field.js';
import { type PartProps, bind } from './case-part.js';

const kinds: { value: string; label: string; blank: JsonObject }[] = [
  { value: 'returns', label: 'Returns a result', blank: { returns: {} } },
  { value: 'fails', label: 'Fails', blank: { fails: {} } },
  { value: 'decides', label: 'Gets a decision', blank: { decides: { approved: true } } },
  { value: 'late', label: 'Gets no answer', blank: { late: true } },
  { value: 'child', label: 'Runs its child', blank: { child: {} } },
];

export function MockFields(props: PartProps) {
  const { value: mock, onChange } = props;
  const { set, json, text, number } = bind(props);
  // A result that is being typed anew is absent for a moment.
  const kind = kinds.find(({ value }) => own(mock, value) !== undefined)?.value ?? 'returns';
  const { iteration, visit } = mock;
  const only = { ...(iteration !== undefined && { iteration }), ...(visit !== undefined && { visit }) };

  return (
    <Stack gap="xs" flex={1}>
      <Group gap="xs" align="flex-end">
        <Select
          label="The step"
          size="xs"
          allowDeselect={false}
          data={kinds.map(({ value, label }) => ({ value, label }))}
          value={kind}
          onChange={(chosen) => onChange({ ...kinds.find(({ value }) => value === chosen)?.blank, ...only })}
        />
        {kind !== 'late' && kind !== 'child' && (
          <NumberInput label="After (ms)" size="xs" w={100} {...number('afterMs')} />
        )}
        <NumberInput label="Only on visit" size="xs" w={100} {...number('visit')} />
        {iteration !== undefined && (
          <Text size="xs" c="dimmed" pb={6}>
            Only in pass {JSON.stringify(iteration)}
          </Text>
        )}
      </Group>
      {kind === 'returns' && <JsonField label="Result" size="xs" required withAsterisk={false} {...json('returns')} />}
      {kind === 'child' && (
        <JsonField
          label="The child's mocks"
          size="xs"
          value={mock.child}
          onChange={(next) => set(['child'], next ?? {})}
        />
      )}
      {kind === 'fails' && (
        <Group gap="xs">
          <TextInput label="Code" size="xs" {...text('fails', 'code')} />
          <NumberInput label="HTTP status" size="xs" w={100} {...number('fails', 'status')} />
          <TextInput label="Message" size="xs" flex={1} {...text('fails', 'message')} />
        </Group>
      )}
      {kind === 'decides' && (
        <>
          <Checkbox
            label="Approved"
            size="xs"
            checked={valueAt(mock, ['decides', 'approved']) === true}
            onChange={({ currentTarget }) => set(['decides', 'approved'], currentTarget.checked)}
          />
          <TextInput label="Comment" size="xs" {...text('decides', 'comment')} />
          <JsonField label="Form data" size="xs" minRows={1} {...json('decides', 'data')} />
        </>
      )}
    </Stack>
  );
}
