import { Group, Image, Paper, Stack, Text, Title } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import type { ReactNode } from 'react';
import logo from '../shell/weft.svg';
import classes from './entrance.module.css';

interface Props {
  title: string;
  description?: string;
  footer?: ReactNode;
  children: ReactNode;
}

/** What is around the pages that need no credential. */
export function Entrance({ title, description, footer, children }: Props) {
  useDocumentTitle(`${title} · Weft`);
  return (
    <main className={classes.ground}>
      <Stack w="100%" maw={420} gap="lg">
        <Group justify="center" gap="sm">
          <Image src={logo} alt="" w={40} h={40} />
          <Text fz={26} fw={700}>
            Weft
          </Text>
        </Group>
        <Paper withBorder shadow="md" radius="lg" p="xl">
          <Title order={1} size="h3">
            {title}
          </Title>
          <Text size="sm" c="dimmed" mt={4} mb="lg">
            {description}
          </Text>
          {children}
        </Paper>
        <Text size="sm" c="dimmed" ta="center">
          {footer}
        </Text>
      </Stack>
    </main>
  );
}
