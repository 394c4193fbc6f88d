import { Anchor, Button, Group, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';

export function Named({ name, below, to }: { name: string; below?: ReactNode; to?: string }) {
  return (
    <div style={{ overflowWrap: 'anywhere' }}>
      {to ? (
        <Anchor component={Link} to={to} size="sm" fw={500}>
          {name}
        </Anchor>
      ) : (
        <Text size="sm" fw={500}>
          {name}
        </Text>
      )}
      <Text size="xs" c="dimmed">
        {below}
      </Text>
    </div>
  );
}

interface RowAction {
  label: string;
  danger?: boolean;
  onClick(this: void): void;
}

/** False leaves one out. */
export function RowActions({ actions }: { actions: (RowAction | false)[] }) {
  return (
    <Group gap={4} justify="flex-end" wrap="nowrap">
      {actions
        .filter((action) => action !== false)
        .map(({ label, danger, onClick }) => (
          <Button
            key={label}
            variant="subtle"
            size="compact-sm"
            fw={500}
            color={danger ? 'red' : undefined}
            onClick={onClick}
          >
            {label}
          </Button>
        ))}
    </Group>
  );
}

/** For a list that is empty among other things on a page. */
export function Nothing({ children }: { children: ReactNode }) {
  return (
    <Text size="sm" c="dimmed" p="md">
      {children}
    </Text>
  );
}
