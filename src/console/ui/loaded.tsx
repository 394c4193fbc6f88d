import { Alert, Button, Center, Group, Loader } from '@mantine/core';
import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Reading } from '../api/use-read.js';

/** Shows what has been read, or else that it is loading or why it is not there. */
export function Loaded<Data>({
  reading,
  children,
}: {
  reading: Reading<Data>;
  children(this: void, data: Data): ReactNode;
}) {
  const { data, error, reload, loading } = reading;
  return (
    <>
      {error !== undefined && (
        <Alert color="red" icon={<TriangleAlert size={18} />} title="This could not be loaded" m="md" flex="none">
          <Group justify="space-between">
            {error}
            <Button variant="default" size="xs" onClick={reload} loading={loading}>
              Try again
            </Button>
          </Group>
        </Alert>
      )}
      {data === undefined ? error === undefined && <Loading /> : children(data)}
    </>
  );
}

export function Loading() {
  return (
    <Center p={48} flex={1}>
      <Loader size="sm" role="status" aria-label="Loading" />
    </Center>
  );
}
