import { Paper, Stack } from '@mantine/core';
import { Heading, type Titled } from './heading.js';

/** A part of a page with its title inside its border. */
export function TitledCard({ children, ...heading }: Titled) {
  return (
    <Paper withBorder p="md" miw={0} component="section" aria-label={heading.title}>
      <Stack>
        <Heading of="card" {...heading} />
        {children}
      </Stack>
    </Paper>
  );
}
