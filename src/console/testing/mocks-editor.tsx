import { Button, CloseButton, Group, Menu, Paper, Stack, Text } from '@mantine/core';
import { FlaskConical } from 'lucide-react';
import { isObject, own, withKey } from '../api/json.js';
import { FieldsForm } from '../forms/fields-form.js';
import type { TestInput } from './use-test-input.js';

export function MocksEditor({ mockable, mocks, setMocks }: TestInput) {
  const others = mockable.filter(({ id }) => !Object.hasOwn(mocks, id));
  if (mockable.length === 0) return null;
  return (
    <Stack gap="xs">
      {mockable.map(({ id, name, schema }) => {
        const mock = own(mocks, id);
        return (
          isObject(mock) && (
            <Paper key={id} withBorder p="sm" pt={6} role="group" aria-label={`Mock of ${name}`}>
              <Group justify="space-between" wrap="nowrap">
                <Text size="xs" fw={600} c="dimmed" truncate>
                  Mock of {name}
                </Text>
                <CloseButton
                  aria-label={`Stop mocking ${name}`}
                  onClick={() => setMocks(withKey(mocks, id, undefined))}
                />
              </Group>
              <FieldsForm schema={schema} value={mock} onChange={(next) => setMocks(withKey(mocks, id, next))} />
            </Paper>
          )
        );
      })}
      {others.length > 0 && (
        <Menu position="bottom-start" width={260}>
          <Menu.Target>
            <Button variant="subtle" size="compact-sm" w="fit-content" leftSection={<FlaskConical size={14} />}>
              Mock a node
            </Button>
          </Menu.Target>
          <Menu.Dropdown mah={320} style={{ overflowY: 'auto' }}>
            <Menu.Label>It gives your result, and calls nothing</Menu.Label>
            {others.map(({ id, name, type }) => (
              <Menu.Item
                key={id}
                onClick={() => setMocks(withKey(mocks, id, {}))}
                rightSection={
                  <Text size="xs" c="dimmed" aria-hidden>
                    {type}
                  </Text>
                }
              >
                {name}
              </Menu.Item>
            ))}
          </Menu.Dropdown>
        </Menu>
      )}
    </Stack>
  );
}
