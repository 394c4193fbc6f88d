import { Anchor, Text } from '@mantine/core';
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

/** For a list that is empty among other things on a page. */
export function Nothing({ children }: { children: ReactNode }) {
  return (
    <Text size="sm" c="dimmed" p="md">
      {children}
    </Text>
  );
}
