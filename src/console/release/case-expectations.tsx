import {
  Checkbox,
  CloseButton,
  Group,
  Input,
  NumberInput,
  Pill,
  SegmentedControl,
  Select,
  Stack,
  TextInput,
  Textarea,
} from '@mantine/core';
import { isObject, own, withKey } from '../api/json.js';
import { JsonField } from '../ui/json-field.js';
import { type PartProps, bind } from './case-part.js';

type Props = PartProps & { nodeIds: string[] };

/** Edits a case's `expect`. */
export function CaseExpectations({ isChat, ...props }: Props & { isChat: boolean }) {
  const { value: expect, onChange } = props;
  const { set, json, text } = bind(props);
  const fails = expect.status === 'FAILED' || expect.error !== undefined;

  return (
    <Stack gap="sm">
      <SegmentedControl
        aria-label="How the run ends"
        w="fit-content"
        data={[
          { value: 'COMPLETED', label: 'It completes' },
          { value: 'FAILED', label: 'It fails' },
        ]}
        value={fails ? 'FAILED' : 'COMPLETED'}
        onChange={(status) =>
          onChange({ ...withKey(expect, status === 'FAILED' ? 'output' : 'error', undefined), status })
        }
      />
      {fails ? (
        <Group gap="xs" grow>
          <TextInput label="Error code" {...text('error', 'code')} />
          <TextInput label="At node" {...text('error', 'nodeId')} />
          <TextInput label="Message" {...text('error', 'message')} />
        </Group>
      ) : (
        <>
          <JsonField label="Output" {...json('output')} />
          <Checkbox
            label="The output has no other keys"
            checked={expect.exactOutput === true}
            onChange={({ currentTarget }) => set(['exactOutput'], currentTarget.checked || undefined)}
          />
        </>
      )}
      {(isChat || expect.reply !== undefined) && <Textarea label="Reply" autosize {...text('reply')} />}
      <ExpectedPath {...props} />
      <ExpectedVisits {...props} />
    </Stack>
  );
}

function ExpectedPath({ nodeIds, ...props }: Props) {
  const path = Array.isArray(props.value.path) ? props.value.path.filter((id) => typeof id === 'string') : [];
  const setPath = (next: string[]) => bind(props).set(['path'], next.length > 0 ? next : undefined);
  return (
    <Input.Wrapper
      label="Path"
      labelElement="div"
      description="Every step, in order. Leave it empty to accept any path."
    >
      <Group gap={6} mt={6}>
        {path.map((nodeId, index) => (
          <Pill
            key={index}
            withRemoveButton
            removeButtonProps={{ 'aria-label': `Remove ${nodeId} from the path`, 'aria-hidden': false, tabIndex: 0 }}
            onRemove={() => setPath(path.toSpliced(index, 1))}
          >
            {nodeId}
          </Pill>
        ))}
        <Select
          aria-label="Add a step"
          placeholder="Add a step"
          size="xs"
          data={nodeIds}
          value={null}
          onChange={(nodeId) => nodeId && setPath([...path, nodeId])}
        />
      </Group>
    </Input.Wrapper>
  );
}

function ExpectedVisits({ nodeIds, ...props }: Props) {
  const { visits } = props.value;
  const { set, number } = bind(props);
  return (
    <Input.Wrapper label="Visits" labelElement="div" description="How often a node runs: 0 for one that must not.">
      <Group gap="xs" mt={6} align="flex-end">
        {Object.keys(isObject(visits) ? visits : {}).map((nodeId) => (
          <NumberInput
            key={nodeId}
            label={nodeId}
            size="xs"
            w={120}
            {...number('visits', nodeId)}
            onChange={(count) => set(['visits', nodeId], Number(count))}
            rightSection={
              <CloseButton
                size="sm"
                aria-label={`Do not count ${nodeId}`}
                onClick={() => set(['visits', nodeId], undefined)}
              />
            }
          />
        ))}
        <Select
          aria-label="Count a node"
          placeholder="Count a node"
          size="xs"
          data={nodeIds.filter((nodeId) => own(visits, nodeId) === undefined)}
          value={null}
          onChange={(nodeId) => nodeId && set(['visits', nodeId], 1)}
        />
      </Group>
    </Input.Wrapper>
  );
}
