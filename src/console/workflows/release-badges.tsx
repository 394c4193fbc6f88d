import { Badge, Group } from '@mantine/core';
import type { WorkflowHeadingFragment } from '../generated/graphql.js';

export function ReleaseBadges({ workflow: { liveVersion, canary } }: { workflow: WorkflowHeadingFragment }) {
  return (
    <Group gap={6} wrap="nowrap" flex="none">
      {liveVersion ? <Badge color="teal">Live {liveVersion.version}</Badge> : <Badge color="gray">Not published</Badge>}
      {canary && (
        <Badge color="orange">
          Canary {canary.version.version} · {canary.percent}%
        </Badge>
      )}
    </Group>
  );
}
