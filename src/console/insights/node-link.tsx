import { Anchor, Text } from '@mantine/core';
import { Link, useParams } from 'react-router';
import { paths } from '../shell/paths.js';
import { useWorkspace } from '../shell/viewer.js';

/** A node's id, which leads to it in the editor for those who may open that. */
export function NodeLink({ nodeId }: { nodeId: string }) {
  const { workflowId = '' } = useParams();
  const workspace = useWorkspace();
  const look = { ff: 'monospace', fz: 'xs', style: { overflowWrap: 'anywhere' } } as const;
  if (!workspace.may('workflows.read'))
    return (
      <Text span {...look}>
        {nodeId}
      </Text>
    );
  const to = `${paths.workflow(workspace.id, workflowId)}?${new URLSearchParams({ node: nodeId })}`;
  return (
    <Anchor component={Link} to={to} {...look}>
      {nodeId}
    </Anchor>
  );
}
