import { Button, Group } from '@mantine/core';
import type { ReactNode } from 'react';

interface Props {
  verb: string;
  /** What the row is called, for those who do not see the row. */
  of: string;
  /** For what cannot be undone. */
  danger?: boolean;
  loading?: boolean;
  onClick(this: void): void;
}

export function RowButton({ verb, of, danger, ...rest }: Props) {
  return (
    <Button
      variant="subtle"
      color={danger ? 'red' : 'gray'}
      size="compact-sm"
      fw={500}
      aria-label={`${verb} ${of}`}
      {...rest}
    >
      {verb}
    </Button>
  );
}

export function RowButtons({ children }: { children: ReactNode }) {
  return (
    <Group gap={2} justify="flex-end" wrap="nowrap">
      {children}
    </Group>
  );
}
