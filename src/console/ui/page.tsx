import { Box, Stack } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import { Heading, type Titled } from './heading.js';

/** A page that scrolls. One that fills the window, such as a canvas, is a flex child of the frame instead. */
export function Page({ children, ...heading }: Titled) {
  useDocumentTitle(`${heading.title} · Weft`);
  return (
    <Box flex={1} style={{ overflowY: 'auto' }}>
      <Stack maw={1200} mx="auto" p={{ base: 'md', sm: 'xl' }}>
        <Heading of="page" {...heading} />
        {children}
      </Stack>
    </Box>
  );
}
