import { Group, Paper, Stack, Text, Title } from '@mantine/core';
import type { ReactNode } from 'react';

interface Props {
  title: string;
  description?: string;
  actions?: ReactNode;
  children: ReactNode;
}

/** A titled part of a page. */
export function TitledCard({ title, description, actions, children }: Props) {
  return (
    <Paper withBorder p="md" miw={0} component="section" aria-label={title}>
      <Stack>
        <Group justify="space-between" align="flex-start" gap="xs">
          <div>
            <Title order={2} size="h5">
              {title}
            </Title>
            <Text size="xs" c="dimmed">
              {description}
            </Text>
          </div>
          {actions}
        </Group>
        {children}
      </Stack>
    </Paper>
  );
}
