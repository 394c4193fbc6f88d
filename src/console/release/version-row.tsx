import { ActionIcon, Anchor, Badge, Group, Menu, Text } from '@mantine/core';
import { Ellipsis, Eye, GitCompareArrows, PencilLine, Undo2 } from 'lucide-react';
import { useWorkspace } from '../shell/viewer.js';
import { formatTime } from '../ui/format.js';
import type { Version } from './use-versions.js';

interface Props {
  version: Version;
  isLive: boolean;
  /** Its share, if it is the canary. */
  percent: number | undefined;
  onView(this: void): void;
  /** Undefined for the first version. */
  onCompare: (() => void) | undefined;
  onRollBack(this: void): void;
  onRestore(this: void): void;
}

export function VersionRow({ version, isLive, percent, onView, onCompare, onRollBack, onRestore }: Props) {
  const { may } = useWorkspace();
  return (
    <Group role="listitem" aria-label={version.version} wrap="nowrap" align="flex-start" justify="space-between">
      <div style={{ overflowWrap: 'anywhere' }}>
        <Group gap="xs">
          <Anchor component="button" fw={600} size="sm" onClick={onView}>
            {version.version}
          </Anchor>
          {isLive && <Badge color="teal">Live</Badge>}
          {percent !== undefined && <Badge color="orange">Canary, {percent}%</Badge>}
        </Group>
        <Text size="xs" c="dimmed">
          {version.publishedBy.name ?? 'A deleted key'} · {formatTime(version.publishedAt)}
        </Text>
        <Text size="sm" style={{ whiteSpace: 'pre-wrap' }}>
          {version.notes}
        </Text>
      </div>
      <Menu position="bottom-end">
        <Menu.Target>
          <ActionIcon variant="subtle" color="gray" aria-label={`Actions for ${version.version}`}>
            <Ellipsis size={16} />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Item leftSection={<Eye size={16} />} onClick={onView}>
            View
          </Menu.Item>
          {onCompare && (
            <Menu.Item leftSection={<GitCompareArrows size={16} />} onClick={onCompare}>
              Show what it changed
            </Menu.Item>
          )}
          {may('workflows.publish') && !isLive && percent === undefined && (
            <Menu.Item leftSection={<Undo2 size={16} />} onClick={onRollBack}>
              Roll back to it
            </Menu.Item>
          )}
          {may('workflows.edit') && (
            <Menu.Item leftSection={<PencilLine size={16} />} onClick={onRestore}>
              Restore to the draft
            </Menu.Item>
          )}
        </Menu.Dropdown>
      </Menu>
    </Group>
  );
}
