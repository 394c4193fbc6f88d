import { Stack } from '@mantine/core';
import { Heading, type Titled } from '../../ui/heading.js';

/** A titled part of a page, for content that has a border of its own. */
export function Part({ children, ...heading }: Titled) {
  return (
    <Stack component="section" aria-label={heading.title} gap="xs" mt="xs">
      <Heading of="part" {...heading} />
      {children}
    </Stack>
  );
}
