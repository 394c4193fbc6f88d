import { Table } from '@mantine/core';
import type { ReactNode } from 'react';

export function Facts({ facts }: { facts: Record<string, ReactNode> }) {
  return (
    <Table verticalSpacing="xs" layout="fixed">
      <Table.Tbody>
        {Object.entries(facts).map(([name, fact]) => (
          <Table.Tr key={name}>
            <Table.Th scope="row" w="30%" fw={400} c="dimmed">
              {name}
            </Table.Th>
            <Table.Td style={{ overflowWrap: 'anywhere' }}>{fact}</Table.Td>
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  );
}
