import { Code } from '@mantine/core';
import { useViewer } from '../../shell/viewer.js';

/** Its id, for one that has gone and for the operator. */
export function WorkspaceName({ id }: { id: string }) {
  return useViewer().workspaces.find((workspace) => workspace.id === id)?.name ?? <Code>{id}</Code>;
}
