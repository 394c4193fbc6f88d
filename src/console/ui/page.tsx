import { Box, Group, Stack, Text, Title } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import type { ReactNode } from 'react';

interface Props {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

/** A page that scrolls. One that fills the window, such as a canvas, is a flex child of the frame instead. */
export function Page({ title, description, actions, children }: Props) {
  useDocumentTitle(`${title} · Weft`);
  return (
    <Box flex={1} style={{ overflowY: 'auto' }}>
      <Stack maw={1200} mx="auto" p={{ base: 'md', sm: 'xl' }}>
        <Group justify="space-between" align="flex-start">
          <div>
            <Title order={1} size="h3">
              {title}
            </Title>
            <Text size="sm" c="dimmed">
              {description}
            </Text>
          </div>
          <Group gap="xs">{actions}</Group>
        </Group>
        {children}
      </Stack>
    </Box>
  );
}
