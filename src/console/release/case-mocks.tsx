import { ActionIcon, Fieldset, Group, Select, Stack, Text } from '@mantine/core';
import { Trash2 } from 'lucide-react';
import { type Json, isObject, own } from '../api/json.js';
import { type PartProps, bind } from './case-part.js';
import { MockFields } from './mock-fields.js';

const listOf = (given: Json | undefined) => (given === undefined ? [] : Array.isArray(given) ? given : [given]);

export function CaseMocks({ nodeIds, ...props }: PartProps & { nodeIds: string[] }) {
  const { mocks } = props.value;
  const { set } = bind(props);
  const setList = (nodeId: string, list: Json[]) => set(['mocks', nodeId], list.length > 1 ? list : list[0]);

  return (
    <Stack gap="sm">
      <Text size="sm" c="dimmed">
        Each call and approval on the path needs one. Several for one node are taken in turn, and the last repeats.
      </Text>
      {Object.entries(isObject(mocks) ? mocks : {}).map(([nodeId, given]) => (
        <Fieldset key={nodeId} legend={nodeId} p="sm" pt={4}>
          <Stack>
            {listOf(given).map((mock, index, list) => (
              <Group key={index} gap="xs" wrap="nowrap" align="flex-start">
                <MockFields
                  value={isObject(mock) ? mock : {}}
                  onChange={(next) => setList(nodeId, list.with(index, next))}
                />
                <ActionIcon
                  variant="subtle"
                  color="gray"
                  aria-label="Remove this mock"
                  onClick={() => setList(nodeId, list.toSpliced(index, 1))}
                >
                  <Trash2 size={16} />
                </ActionIcon>
              </Group>
            ))}
          </Stack>
        </Fieldset>
      ))}
      <Select
        aria-label="Add a mock"
        placeholder="Add a mock for a node"
        data={nodeIds}
        value={null}
        onChange={(nodeId) => nodeId && setList(nodeId, [...listOf(own(mocks, nodeId)), { returns: {} }])}
      />
    </Stack>
  );
}
