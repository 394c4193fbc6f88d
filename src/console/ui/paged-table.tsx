import { Button, Center, Paper, Table } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Pages } from '../api/use-pages.js';
import { Loaded } from './loaded.js';

export interface Column<Item> {
  /** Empty for the column of a row's buttons. */
  title: string;
  cell(this: void, item: Item): ReactNode;
}

interface Props<Item> {
  pages: Pages<Item>;
  /** False leaves one out. */
  columns: (Column<Item> | false)[];
  empty: ReactNode;
}

export function PagedTable<Item extends { id: string }>({ pages, columns, empty }: Props<Item>) {
  const shown = columns.filter((column) => column !== false);
  return (
    <Paper withBorder>
      <Loaded reading={pages}>
        {(items) =>
          items.length === 0 ? (
            empty
          ) : (
            <Table.ScrollContainer minWidth={Math.max(600, 150 * shown.length)} type="native">
              <Table highlightOnHover>
                <Table.Thead>
                  <Table.Tr>
                    {shown.map(({ title }) => (
                      <Table.Th key={title} fz="xs" c="dimmed" aria-label={title || 'Actions'}>
                        {title}
                      </Table.Th>
                    ))}
                  </Table.Tr>
                </Table.Thead>
                <Table.Tbody>
                  {items.map((item) => (
                    <Table.Tr key={item.id}>
                      {shown.map(({ title, cell }) => (
                        <Table.Td key={title} ta={title ? undefined : 'right'}>
                          {cell(item)}
                        </Table.Td>
                      ))}
                    </Table.Tr>
                  ))}
                </Table.Tbody>
              </Table>
            </Table.ScrollContainer>
          )
        }
      </Loaded>
      {pages.more && (
        <Center p="xs">
          <Button variant="subtle" onClick={pages.more} loading={pages.loading}>
            Show more
          </Button>
        </Center>
      )}
    </Paper>
  );
}
