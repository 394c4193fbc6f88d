import { Accordion, Group, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { type Verdict, VerdictIcon } from './verdict-icon.js';

interface Props {
  title: string;
  verdict: Verdict;
  summary: string;
  children?: ReactNode;
}

/** One of the things looked at before publishing: a line that opens if there is more to say. It goes in an `Accordion`. */
export function Check({ title, verdict, summary, children }: Props) {
  const line = (
    <Group gap="xs" wrap="nowrap" component="span">
      <VerdictIcon verdict={verdict} />
      <Text span size="sm" fw={600} w={88} flex="none">
        {title}
      </Text>
      <Text span size="sm" c="dimmed">
        {summary}
      </Text>
    </Group>
  );
  return (
    <Accordion.Item value={title}>
      {children ? (
        <>
          <Accordion.Control>{line}</Accordion.Control>
          <Accordion.Panel>{children}</Accordion.Panel>
        </>
      ) : (
        <Group px="md" py="sm">
          {line}
        </Group>
      )}
    </Accordion.Item>
  );
}
