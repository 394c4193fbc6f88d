import { Avatar, Group, Menu, Text, UnstyledButton, useMantineColorScheme } from '@mantine/core';
import { LogOut, SunMoon, UserRound } from 'lucide-react';
import { Link } from 'react-router';
import { signOutHere } from '../api/credential.js';
import { useAction } from '../api/use-action.js';
import { graphql } from '../generated/index.js';
import { useViewer } from './viewer.js';

const SIGN_OUT = graphql(`
  mutation SignOut {
    payload: signOut(input: {}) {
      userErrors {
        ...Refusal
      }
    }
  }
`);

export function AccountMenu({ isNarrow }: { isNarrow: boolean }) {
  const { principal, member } = useViewer();
  const { toggleColorScheme } = useMantineColorScheme();
  const signOut = useAction(SIGN_OUT);
  const name = principal.name ?? 'Operator';

  async function leave() {
    if (member) await signOut.run({});
    signOutHere();
  }

  return (
    <Menu position="top-start" width={210}>
      <Menu.Target>
        <UnstyledButton aria-label="Account" px={14} py="xs">
          <Group gap="xs" wrap="nowrap">
            <Avatar name={name} color="initials" size={28} />
            {!isNarrow && (
              <Text size="sm" truncate>
                {name}
              </Text>
            )}
          </Group>
        </UnstyledButton>
      </Menu.Target>
      <Menu.Dropdown>
        {member && (
          <Menu.Item component={Link} to="/account" leftSection={<UserRound size={16} />}>
            Your account
          </Menu.Item>
        )}
        <Menu.Item onClick={toggleColorScheme} leftSection={<SunMoon size={16} />}>
          Light or dark
        </Menu.Item>
        <Menu.Item onClick={() => void leave()} leftSection={<LogOut size={16} />}>
          Sign out
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
