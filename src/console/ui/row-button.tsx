import { Button } from '@mantine/core';

interface Props {
  verb: string;
  /** What the row is called, for those who do not see the row. */
  of: string;
  loading?: boolean;
  onClick(this: void): void;
}

export function RowButton({ verb, of, ...rest }: Props) {
  return (
    <Button variant="subtle" color="gray" size="compact-sm" fw={500} aria-label={`${verb} ${of}`} {...rest}>
      {verb}
    </Button>
  );
}
