import { Anchor, Badge, Group, Text } from '@mantine/core';
import { Link } from 'react-router';
import type { Capability } from './kind.js';

interface Props {
  item: Capability;
  origin: string | undefined;
  to: string | undefined;
}

export function NameCell({ item: { name, global, description }, origin, to }: Props) {
  const isShipped = origin === 'Built in' || origin === 'Plugin';
  return (
    <>
      <Group gap="xs" style={{ overflowWrap: 'anywhere' }}>
        {to === undefined ? (
          <Text size="sm" fw={500}>
            {name}
          </Text>
        ) : (
          <Anchor component={Link} to={to} size="sm" fw={500}>
            {name}
          </Anchor>
        )}
        {origin && <Badge color="gray">{origin}</Badge>}
        {global && !isShipped && <Badge color="grape">Global</Badge>}
      </Group>
      <Text size="xs" c="dimmed" lineClamp={2} maw={520}>
        {description}
      </Text>
    </>
  );
}
