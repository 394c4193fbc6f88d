import { Paper, Table } from '@mantine/core';
import { Check } from 'lucide-react';
import { Named } from '../parts/cells.js';
import { useGranting } from './granting.js';

export function PermissionMatrix() {
  const { roles, permissions } = useGranting();
  return (
    <Paper withBorder>
      <Table.ScrollContainer minWidth={320 + roles.length * 90} type="native">
        <Table highlightOnHover verticalSpacing={6}>
          <Table.Thead>
            <Table.Tr fz="xs" c="dimmed" h={40}>
              <Table.Th>Permission</Table.Th>
              {roles.map(({ name }) => (
                <Table.Th key={name} ta="center">
                  {name}
                </Table.Th>
              ))}
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            {permissions.map(({ name, description, tenantWide }) => (
              <Table.Tr key={name}>
                <Table.Th scope="row">
                  <Named name={name} below={tenantWide ? `${description} Whole tenant only.` : description} />
                </Table.Th>
                {roles.map((role) => (
                  <Table.Td key={role.name} ta="center" c="teal">
                    {role.permissions.includes(name) && <Check size={16} role="img" aria-label="Yes" />}
                  </Table.Td>
                ))}
              </Table.Tr>
            ))}
          </Table.Tbody>
        </Table>
      </Table.ScrollContainer>
    </Paper>
  );
}
