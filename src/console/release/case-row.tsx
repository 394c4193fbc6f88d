import { ActionIcon, Group, Stack, Text, Tooltip, UnstyledButton } from '@mantine/core';
import { ChevronDown, ChevronRight, Pencil, Play, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { type Json, own } from '../api/json.js';
import { useWorkspace } from '../shell/viewer.js';
import { formatTime } from '../ui/format.js';
import { JsonView } from '../ui/json-view.js';
import { CaseFailures, type CaseResult, RehearsedEnd, RehearsedPath } from './case-result.js';
import { VerdictIcon } from './verdict-icon.js';

interface Props {
  saved: { name: string; definition: Json; updatedAt: string };
  result: CaseResult | undefined;
  isRunning: boolean;
  onRun(this: void): void;
  onEdit(this: void): void;
  onDelete(this: void): void;
}

export function CaseRow({ saved: { name, definition, updatedAt }, result, isRunning, onRun, onEdit, onDelete }: Props) {
  const mayEdit = useWorkspace().may('workflows.edit');
  const [isOpen, setOpen] = useState(false);
  const description = own(definition, 'description');
  const Chevron = isOpen ? ChevronDown : ChevronRight;
  const buttons = [
    { label: 'Run', Icon: Play, onClick: onRun },
    { label: 'Edit', Icon: Pencil, onClick: onEdit },
    { label: 'Delete', Icon: Trash2, onClick: onDelete, color: 'red' },
  ];

  return (
    <Group role="listitem" aria-label={name} gap="xs" wrap="nowrap" align="flex-start">
      {mayEdit && <VerdictIcon verdict={isRunning ? 'busy' : !result ? 'none' : result.passed ? 'good' : 'bad'} />}
      <Stack gap={6} flex={1} miw={0} style={{ overflowWrap: 'anywhere' }}>
        <div>
          <UnstyledButton fz="sm" fw={600} display="block" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
            {name} <Chevron size={14} style={{ verticalAlign: -2 }} />
          </UnstyledButton>
          <Text size="xs" c="dimmed">
            {typeof description === 'string' && `${description} · `}Saved {formatTime(updatedAt)}
          </Text>
        </div>
        {result && <CaseFailures result={result} />}
        {result && <RehearsedPath result={result} />}
        {isOpen && result && <RehearsedEnd result={result} />}
        {isOpen && (
          <div>
            <Text size="xs" c="dimmed">
              Definition
            </Text>
            <JsonView value={definition} />
          </div>
        )}
      </Stack>
      {mayEdit && (
        <Group gap={2} wrap="nowrap">
          {buttons.map(({ label, Icon, onClick, color = 'gray' }) => (
            <Tooltip key={label} label={label}>
              <ActionIcon variant="subtle" color={color} aria-label={label} onClick={onClick}>
                <Icon size={16} />
              </ActionIcon>
            </Tooltip>
          ))}
        </Group>
      )}
    </Group>
  );
}
