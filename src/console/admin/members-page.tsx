import { Avatar, Button, Group, Select, Tabs, Text } from '@mantine/core';
import { UserPlus, Users } from 'lucide-react';
import { useState } from 'react';
import { usePages } from '../api/use-pages.js';
import { graphql } from '../generated/index.js';
import { useViewer } from '../shell/viewer.js';
import { EmptyState } from '../ui/empty-state.js';
import { formatTime } from '../ui/format.js';
import { Page } from '../ui/page.js';
import { PagedTable } from '../ui/paged-table.js';
import { Invitations } from './members/invitations.js';
import { InviteDialog } from './members/invite-dialog.js';
import { MemberDetails } from './members/member-details.js';
import { Named } from './parts/cells.js';
import { SearchBox } from './parts/search-box.js';
import { useDialog } from './parts/use-dialog.js';
import { useFilters } from './parts/use-filters.js';
import { GrantBadge } from './roles/grant-badge.js';
import { WithRoles, useGranting } from './roles/granting.js';

const MEMBERS = graphql(`
  query AdminMembers($search: String, $role: String, $after: String) {
    members(search: $search, role: $role, first: 50, after: $after) {
      nodes {
        id
        name
        email
        createdAt
        grants {
          id
          role
          workspace {
            name
          }
        }
      }
      pageInfo {
        ...PageEnd
      }
    }
  }
`);

export function MembersPage() {
  const [{ member }] = useFilters();
  return <WithRoles>{member ? <MemberDetails key={member} id={member} /> : <Everyone />}</WithRoles>;
}

function Everyone() {
  const { may, offers } = useGranting();
  const [{ tab }, change] = useFilters();
  const [invited, setInvited] = useState(0);
  const dialog = useDialog();
  const manages = may('members.manage', null);
  const shown = manages && tab === 'invitations' ? tab : 'members';
  const invite = () =>
    dialog.open(<InviteDialog onDone={() => setInvited((count) => count + 1)} onClose={dialog.close} />);

  return (
    <Page
      title="Members"
      description="The people who can sign in to this tenant."
      actions={
        offers('members.manage').length > 0 && (
          <Button leftSection={<UserPlus size={16} />} onClick={invite}>
            Invite
          </Button>
        )
      }
    >
      <Tabs value={shown} onChange={(value) => change({ tab: value === 'members' ? null : value })} keepMounted={false}>
        {manages && (
          <Tabs.List mb="md">
            <Tabs.Tab value="members">Members</Tabs.Tab>
            <Tabs.Tab value="invitations">Invitations</Tabs.Tab>
          </Tabs.List>
        )}
        <Tabs.Panel value="members">
          <Members />
        </Tabs.Panel>
        {manages && (
          <Tabs.Panel value="invitations">
            <Invitations key={invited} />
          </Tabs.Panel>
        )}
      </Tabs>
      {dialog.shown}
    </Page>
  );
}

function Members() {
  const { principal } = useViewer();
  const { roles } = useGranting();
  const [{ search, role }, change] = useFilters();
  const pages = usePages(MEMBERS, { search, role }, (data) => data.members);
  return (
    <>
      <Group gap="xs" mb="md">
        <SearchBox label="Search by name or email" />
        <Select
          aria-label="With role"
          placeholder="Any role"
          clearable
          data={roles.map(({ name }) => name)}
          value={role ?? null}
          onChange={(value) => change({ role: value })}
        />
      </Group>
      <PagedTable
        pages={pages}
        empty={
          <EmptyState icon={Users} title={search || role ? 'No member matches' : 'No members yet'}>
            People become members by an invitation, or through single sign-on.
          </EmptyState>
        }
        columns={[
          {
            title: 'Member',
            cell: ({ id, name, email }) => (
              <Group gap="sm" wrap="nowrap">
                <Avatar name={name} color="initials" size={32} aria-hidden />
                <Named name={name} below={id === principal.id ? `${email} (you)` : email} to={`?member=${id}`} />
              </Group>
            ),
          },
          {
            title: 'Roles',
            cell: ({ grants }) => (
              <Group gap={4}>
                {grants.map(({ id, ...grant }) => (
                  <GrantBadge key={id} {...grant} />
                ))}
                {grants.length === 0 && (
                  <Text size="sm" c="dimmed">
                    None
                  </Text>
                )}
              </Group>
            ),
          },
          { title: 'Joined', cell: ({ createdAt }) => formatTime(createdAt) },
        ]}
      />
    </>
  );
}
