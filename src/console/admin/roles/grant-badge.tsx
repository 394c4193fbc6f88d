import { Badge } from '@mantine/core';

export function GrantBadge({ role, workspace }: { role: string; workspace?: { name: string } | null }) {
  return (
    <Badge color={workspace ? 'gray' : undefined} fw={500} miw="fit-content">
      {workspace ? `${role} in ${workspace.name}` : role}
    </Badge>
  );
}
