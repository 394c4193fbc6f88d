import { ActionIcon, Tooltip } from '@mantine/core';
import type { LucideIcon } from 'lucide-react';

interface Props {
  label: string;
  shortcut?: string;
  icon: LucideIcon;
  onClick(this: void): unknown;
}

export function ToolButton({ label, shortcut, icon: Icon, onClick }: Props) {
  return (
    <Tooltip label={shortcut ? `${label} (${shortcut})` : label} fz="xs">
      <ActionIcon variant="subtle" color="gray" aria-label={label} onClick={() => onClick()}>
        <Icon size={16} />
      </ActionIcon>
    </Tooltip>
  );
}
