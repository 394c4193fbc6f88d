import { Button, Group, NumberInput, Paper, SimpleGrid, Stack, Switch } from '@mantine/core';
import { useForm } from '@mantine/form';
import { notifications } from '@mantine/notifications';
import { useAction } from '../../api/use-action.js';
import { graphql } from '../../generated/index.js';
import { Confirm } from '../../ui/confirm.js';
import { Refusals } from '../../ui/refusals.js';
import { Part } from '../parts/part.js';
import { useDialog } from '../parts/use-dialog.js';

const UPDATE = graphql(`
  mutation UpdateTenantSettings($input: TenantSettingsUpdateInput!) {
    payload: tenantSettingsUpdate(input: $input) {
      userErrors {
        ...Refusal
      }
    }
  }
`);
const DAYS = { min: 1, max: 3650, allowDecimal: false, allowNegative: false, required: true, withAsterisk: false };

interface Settings {
  codeNodesEnabled: boolean;
  fullTraceDays: number;
  summaryTraceDays: number;
}

export function RunSettings({ saved, onSaved }: { saved: Settings; onSaved(this: void): void }) {
  const { codeNodesEnabled, fullTraceDays, summaryTraceDays } = saved;
  const form = useForm<Settings>({
    initialValues: { codeNodesEnabled, fullTraceDays, summaryTraceDays },
    validate: {
      summaryTraceDays: (days, all) => (days < all.fullTraceDays ? 'Summaries cannot go before details.' : null),
    },
  });
  const action = useAction(UPDATE);
  const dialog = useDialog();

  function finish() {
    notifications.show({ color: 'teal', message: 'The settings are saved.' });
    onSaved();
  }

  async function save(values: Settings) {
    // Only what was changed here, so as not to undo another admin's change.
    const input = Object.fromEntries(Object.entries(values).filter(([name]) => form.isDirty(name)));
    const done = () => (form.resetDirty(values), finish());
    const losses = [
      codeNodesEnabled && !values.codeNodesEnabled && 'Code steps will fail, also in versions that are live.',
      (values.fullTraceDays < fullTraceDays || values.summaryTraceDays < summaryTraceDays) &&
        'What finished runs have kept for longer than this will be deleted for good.',
    ].filter(Boolean);
    if (losses.length === 0) return (await action.run({ input })) && done();
    dialog.open(
      <Confirm
        title="Save these settings?"
        submit="Save anyway"
        mutation={UPDATE}
        variables={{ input }}
        onDone={done}
        onClose={dialog.close}
      >
        {losses.join(' ')}
      </Confirm>,
    );
  }

  return (
    <Part title="Runs">
      <Paper withBorder p="md" component="form" onSubmit={form.onSubmit((values) => void save(values))}>
        <Stack>
          <Switch
            label="Allow code nodes"
            description="Lets workflows run scripts of their own, in a sandbox."
            {...form.getInputProps('codeNodesEnabled', { type: 'checkbox' })}
          />
          <SimpleGrid cols={{ base: 1, sm: 2 }}>
            <NumberInput
              {...DAYS}
              label="Days to keep details"
              description="A finished run's inputs, outputs, state and files."
              {...form.getInputProps('fullTraceDays')}
            />
            <NumberInput
              {...DAYS}
              label="Days to keep summaries"
              description="Its statuses, times and usage, and conversations."
              {...form.getInputProps('summaryTraceDays')}
            />
          </SimpleGrid>
          <Refusals refusals={action.refusals} />
          <Group justify="flex-end">
            <Button type="submit" loading={action.busy} disabled={!form.isDirty()}>
              Save
            </Button>
          </Group>
        </Stack>
      </Paper>
      {dialog.shown}
    </Part>
  );
}
