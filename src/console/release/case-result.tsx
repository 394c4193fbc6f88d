import { Badge, Group, Stack, Text } from '@mantine/core';
import { ChevronRight } from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import type { CasesOutcomeFragment } from '../generated/graphql.js';
import { inWords } from '../ui/format.js';
import { JsonView } from '../ui/json-view.js';
import { Message } from '../ui/message.js';
import { colorOfStatus } from '../ui/status-badge.js';

export type CaseResult = CasesOutcomeFragment['results'][number];

export function CaseFailures({ result }: { result: CaseResult }) {
  return result.failures.map(({ message }, index) => (
    <Text key={index} size="sm" c="var(--mantine-color-red-text)" style={{ overflowWrap: 'anywhere' }}>
      <Message text={message} />
    </Text>
  ));
}

export function RehearsedPath({ result: { rehearsal } }: { result: CaseResult }) {
  if (!rehearsal) return null;
  const steps = rehearsal.steps.nodes.filter(({ status }) => status !== 'SKIPPED');
  return (
    <Group gap={4} role="list" aria-label="Path">
      {steps.map(({ nodeId, status, attempts }, index) => (
        <Fragment key={index}>
          {index > 0 && <ChevronRight size={12} aria-hidden />}
          <Badge role="listitem" color={status === 'COMPLETED' ? 'gray' : colorOfStatus(status)} fw={500}>
            {nodeId}
            {status !== 'COMPLETED' && ` · ${inWords(status).toLowerCase()}`}
            {attempts > 1 && ` · ${attempts} attempts`}
          </Badge>
        </Fragment>
      ))}
      {rehearsal.steps.pageInfo.hasNextPage && (
        <Text size="xs" c="dimmed" role="listitem">
          and more steps
        </Text>
      )}
    </Group>
  );
}

/** What the workflow gave, said or failed with. */
export function RehearsedEnd({ result: { rehearsal, reply } }: { result: CaseResult }) {
  return (
    <Stack gap="xs">
      {rehearsal?.output != null && (
        <Titled title="Output">
          <JsonView value={rehearsal.output} />
        </Titled>
      )}
      {rehearsal?.error && (
        <Titled title="Error">
          <JsonView value={rehearsal.error.message} />
        </Titled>
      )}
      {reply && (
        <Titled title="Reply">
          <JsonView value={reply} />
        </Titled>
      )}
    </Stack>
  );
}

function Titled({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div>
      <Text size="xs" c="dimmed">
        {title}
      </Text>
      {children}
    </div>
  );
}
