import { Group, Select } from '@mantine/core';
import { useState } from 'react';
import { WorkflowSelect } from '../runs/workflow-select.js';
import { useViewer } from '../shell/viewer.js';
import type { ControlProps } from './fields.js';

/** A workflow of any workspace in which the viewer may start runs. */
export function WorkflowControl({ value, onChange, ...common }: ControlProps) {
  const workspaces = useViewer().workspaces.filter(({ permissions }) => permissions.includes('runs.start'));
  const [workspaceId, setWorkspaceId] = useState(workspaces[0]?.id ?? null);
  return (
    <Group grow align="flex-start">
      <Select
        label="Workspace"
        placeholder="You may start runs in none"
        allowDeselect={false}
        data={workspaces.map(({ id, name }) => ({ value: id, label: name }))}
        value={workspaceId}
        onChange={setWorkspaceId}
      />
      {workspaceId && (
        <WorkflowSelect
          {...common}
          workspaceId={workspaceId}
          value={(value as string) || null}
          onChange={(id) => onChange(id ?? '')}
        />
      )}
    </Group>
  );
}
