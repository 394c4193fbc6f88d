import { Alert, Button } from '@mantine/core';
import { Boxes, CirclePause, ShieldQuestion } from 'lucide-react';
import { Link } from 'react-router';
import { EmptyState } from '../ui/empty-state.js';
import { useViewer } from './viewer.js';

export function NoRoles() {
  const { tenant, reload } = useViewer();
  return (
    <EmptyState
      icon={ShieldQuestion}
      title="You have no role yet"
      action={
        <Button variant="default" onClick={reload}>
          Check again
        </Button>
      }
    >
      You are signed in to {tenant?.name}, but may not do anything in it. Ask one of its admins for a role.
    </EmptyState>
  );
}

export function NoWorkspace() {
  const mayCreate = useViewer().tenantPermissions.includes('workspaces.create');
  return (
    <EmptyState
      icon={Boxes}
      title="There is no workspace yet"
      action={
        mayCreate && (
          <Button component={Link} to="/workspaces?new=1">
            Create a workspace
          </Button>
        )
      }
    >
      Workflows and their runs live in a workspace. {mayCreate ? 'Create one to begin.' : 'Ask an admin to create one.'}
    </EmptyState>
  );
}

export function SuspensionBanner() {
  return (
    <Alert color="orange" radius={0} py="xs" flex="none" icon={<CirclePause size={18} />}>
      This tenant is suspended. You can read, edit and decide, but not start runs or upload. Only the operator can
      resume it.
    </Alert>
  );
}
