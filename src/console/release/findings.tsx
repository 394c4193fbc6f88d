import { Code, Group, Stack, Text } from '@mantine/core';
import type { Finding } from '../ir/finding.js';
import { VerdictIcon } from './verdict-icon.js';

export const isError = ({ severity }: Finding) => severity === 'ERROR';

/** Errors first. */
export function Findings({ findings }: { findings: Finding[] }) {
  return (
    <Stack gap="xs">
      {findings
        .toSorted((a, b) => Number(isError(b)) - Number(isError(a)))
        .map((finding, index) => (
          <Group key={index} gap="xs" wrap="nowrap" align="flex-start">
            <VerdictIcon verdict={isError(finding) ? 'bad' : 'doubtful'} />
            <div>
              <Text size="sm">
                {finding.nodeId && <Code mr={6}>{finding.nodeId}</Code>}
                {finding.message}
              </Text>
              <Text size="xs" c="dimmed">
                {finding.hint}
              </Text>
            </div>
          </Group>
        ))}
    </Stack>
  );
}
