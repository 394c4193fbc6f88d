import { Button } from '@mantine/core';
import { Compass, TriangleAlert } from 'lucide-react';
import { Link } from 'react-router';
import { EmptyState } from '../ui/empty-state.js';

export function NotFound() {
  return (
    <EmptyState
      icon={Compass}
      title="There is no such page"
      action={
        <Button component={Link} to="/">
          Go to the start
        </Button>
      }
    >
      The address may be mistyped, or what it named may have been deleted.
    </EmptyState>
  );
}

/** Also shown to a tab that is older than the server, whose files are gone. */
export function Broken() {
  return (
    <EmptyState
      icon={TriangleAlert}
      title="This page could not be shown"
      action={<Button onClick={() => location.reload()}>Reload</Button>}
    >
      Nothing that was saved is lost.
    </EmptyState>
  );
}
