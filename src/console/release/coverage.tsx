import { Code, Group, Stack, Text } from '@mantine/core';
import type { CasesOutcomeFragment } from '../generated/graphql.js';
import { plural } from './plural.js';
import { VerdictIcon } from './verdict-icon.js';

type Branches = CasesOutcomeFragment['branches'];

export const uncoveredOf = (branches: Branches) => branches.filter(({ cases }) => cases.length === 0);

export function describeCoverage(branches: Branches): string {
  if (branches.length === 0) return 'no branches to cover';
  return `${branches.length - uncoveredOf(branches).length} of ${plural(branches.length, 'branch', 'branches')} covered`;
}

export function BranchList({ branches }: { branches: Branches }) {
  return (
    <Stack gap="xs" role="list" aria-label="Branches">
      {branches.map(({ nodeId, exit, label, next, cases }) => (
        <Group key={`${nodeId} ${exit}`} role="listitem" gap="xs" wrap="nowrap" align="flex-start">
          <VerdictIcon verdict={cases.length > 0 ? 'good' : 'doubtful'} />
          <div style={{ overflowWrap: 'anywhere' }}>
            <Text size="sm">
              <Code>{nodeId}</Code> {label}
              {next.length > 0 && ` → ${next.join(', ')}`}
            </Text>
            <Text size="xs" c="dimmed" lineClamp={2}>
              {cases.length > 0 ? `Taken by ${cases.join(', ')}` : 'No case takes this branch'}
            </Text>
          </div>
        </Group>
      ))}
    </Stack>
  );
}
