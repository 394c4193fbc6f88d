import { AppShell, Divider, Group, Image, NavLink, ScrollArea, Select, Text, Tooltip } from '@mantine/core';
import { Fragment } from 'react';
import { Link, useNavigate } from 'react-router';
import { INBOX_COUNT_ID, InboxCount } from '../approvals/inbox-count.js';
import { AccountMenu } from './account-menu.js';
import { type Section, isOpenTo, linkTo } from './sections.js';
import { type Workspace, useViewer } from './viewer.js';
import logo from './weft.svg';

interface Props {
  sections: Section[];
  current: Section | undefined;
  workspace: Workspace | undefined;
  /** Icons alone, to leave the room to a canvas. */
  isNarrow: boolean;
}

export function Navigation({ sections, current, workspace, isNarrow }: Props) {
  const viewer = useViewer();
  const navigate = useNavigate();

  function switchTo(id: string | null) {
    const chosen = viewer.workspaces.find((other) => other.id === id);
    const stays = current?.within === 'workspace' && isOpenTo(current, viewer, chosen);
    void navigate(stays ? linkTo(current, chosen) : `/w/${id}`);
  }

  return (
    <>
      <Group gap="xs" px={14} py="sm" wrap="nowrap" visibleFrom="sm">
        <Image src={logo} alt="Weft" w={28} h={28} />
        {!isNarrow && (
          <Text fw={700} truncate>
            {viewer.tenant?.name ?? 'Operator'}
          </Text>
        )}
      </Group>
      {workspace && !isNarrow && (
        <Select
          aria-label="Workspace"
          mx="xs"
          my={4}
          size="xs"
          allowDeselect={false}
          value={workspace.id}
          onChange={switchTo}
          data={viewer.workspaces.map(({ id, name }) => ({ value: id, label: name }))}
        />
      )}
      <AppShell.Section grow component={ScrollArea} px={8}>
        {[...Map.groupBy(sections, ({ group }) => group)].map(([group, members], index) => (
          <Fragment key={group}>
            {index > 0 &&
              (isNarrow ? (
                <Divider my={6} />
              ) : (
                <Text size="xs" c="dimmed" fw={600} px="sm" pt="sm" pb={2}>
                  {group}
                </Text>
              ))}
            {members.map((section) => (
              <Tooltip key={section.path} label={section.title} position="right" disabled={!isNarrow}>
                <NavLink
                  component={Link}
                  to={linkTo(section, workspace)}
                  active={section === current}
                  aria-current={section === current ? 'page' : undefined}
                  aria-label={section.title}
                  label={isNarrow ? undefined : section.title}
                  leftSection={<section.icon size={16} />}
                  {...(section.path === 'approvals' &&
                    viewer.permissions.includes('approvals.decide') && {
                      pos: 'relative',
                      'aria-describedby': INBOX_COUNT_ID,
                      rightSection: <InboxCount isNarrow={isNarrow} />,
                    })}
                  h={32}
                  bdrs="md"
                />
              </Tooltip>
            ))}
          </Fragment>
        ))}
      </AppShell.Section>
      <Divider />
      <AccountMenu isNarrow={isNarrow} />
    </>
  );
}
