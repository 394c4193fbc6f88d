import { Alert, Button } from '@mantine/core';
import { Link } from 'react-router';
import { Entrance } from './entrance.js';

export function NoEntry({ title, reason, to = '/sign-in' }: { title: string; reason: string; to?: string }) {
  return (
    <Entrance title={title}>
      <Alert color="red">{reason}</Alert>
      <Button component={Link} to={to} replace fullWidth mt="md">
        Go to the sign-in
      </Button>
    </Entrance>
  );
}

export function IncompleteLink() {
  return <NoEntry title="This link is incomplete" reason="Copy the whole link again, or ask an admin for a new one." />;
}
