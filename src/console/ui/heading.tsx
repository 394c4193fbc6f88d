import { Group, Text, Title } from '@mantine/core';
import type { ReactNode } from 'react';

export interface Titled {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

const SIZES = {
  page: { order: 1, title: 'h3', description: 'sm' },
  part: { order: 2, title: 'h5', description: 'sm' },
  card: { order: 2, title: 'h5', description: 'xs' },
} as const;

export function Heading({ of, title, description, actions }: Omit<Titled, 'children'> & { of: keyof typeof SIZES }) {
  const sizes = SIZES[of];
  return (
    <Group justify="space-between" align={of === 'part' ? 'flex-end' : 'flex-start'} gap="xs">
      <div>
        <Title order={sizes.order} size={sizes.title}>
          {title}
        </Title>
        <Text size={sizes.description} c="dimmed">
          {description}
        </Text>
      </div>
      {actions && <Group gap="xs">{actions}</Group>}
    </Group>
  );
}
