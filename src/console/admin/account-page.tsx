import { Button, Paper, PasswordInput, Text } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import { notifications } from '@mantine/notifications';
import { useState } from 'react';
import { signOutHere } from '../api/credential.js';
import { useAction } from '../api/use-action.js';
import { graphql } from '../generated/index.js';
import { NotFound } from '../shell/dead-ends.js';
import { useViewer } from '../shell/viewer.js';
import { NewPassword } from '../sign-in/new-password.js';
import { Confirm } from '../ui/confirm.js';
import { FormDialog } from '../ui/form-dialog.js';
import { Page } from '../ui/page.js';
import { Sessions } from './members/sessions.js';
import { Facts } from './parts/facts.js';
import { useDialog } from './parts/use-dialog.js';

const CHANGE = graphql(`
  mutation ChangePassword($input: PasswordChangeInput!) {
    payload: passwordChange(input: $input) {
      userErrors {
        ...Refusal
      }
    }
  }
`);
const SIGN_OUT = graphql(`
  mutation SignOutEverywhere {
    payload: signOut(input: { everywhere: true }) {
      userErrors {
        ...Refusal
      }
    }
  }
`);

export function AccountPage() {
  const { member, tenant } = useViewer();
  const [changes, setChanges] = useState(0);
  const dialog = useDialog();
  if (!member || !tenant) return <NotFound />;

  const changePassword = () =>
    dialog.open(<PasswordDialog onDone={() => setChanges(changes + 1)} onClose={dialog.close} />);
  const signOut = () =>
    dialog.open(
      <Confirm
        title="Sign out everywhere?"
        submit="Sign out"
        mutation={SIGN_OUT}
        variables={{}}
        onDone={signOutHere}
        onClose={dialog.close}
      >
        This ends all of your sessions, this one too.
      </Confirm>,
    );

  return (
    <Page
      title="Your account"
      description={`Who you are in ${tenant.name}.`}
      actions={member.hasPassword && <Button onClick={changePassword}>Change password</Button>}
    >
      <Paper withBorder>
        <Facts
          facts={{
            Name: member.name,
            Email: member.email,
            Tenant: tenant.slug,
            'Signs in with': member.hasPassword ? 'A password' : 'Single sign-on',
          }}
        />
      </Paper>
      <Sessions
        key={changes}
        memberId={member.id}
        mayEnd
        actions={
          <Button variant="default" onClick={signOut}>
            Sign out everywhere
          </Button>
        }
      />
      {dialog.shown}
    </Page>
  );
}

function PasswordDialog({ onDone, onClose }: { onDone(this: void): void; onClose(this: void): void }) {
  const [currentPassword, setCurrentPassword] = useInputState('');
  const [newPassword, setNewPassword] = useState('');
  const { run, busy, refusals } = useAction(CHANGE);
  const others = refusals.filter(({ path }) => path !== 'currentPassword');

  async function submit() {
    if (!(await run({ input: { currentPassword, newPassword } }))) return;
    notifications.show({ color: 'teal', message: 'Your password is changed.' });
    onClose();
    onDone();
  }

  return (
    <FormDialog
      title="Change your password"
      submit="Save"
      action={{ busy, refusals: others }}
      onSubmit={submit}
      onClose={onClose}
    >
      <PasswordInput
        label="Current password"
        autoComplete="current-password"
        required
        withAsterisk={false}
        data-autofocus
        error={others.length < refusals.length && 'This is not your password.'}
        value={currentPassword}
        onChange={setCurrentPassword}
      />
      <NewPassword value={newPassword} onChange={setNewPassword} />
      <Text size="sm" c="dimmed">
        Your other sessions will end.
      </Text>
    </FormDialog>
  );
}
