import { Button, Code, Group, Modal, Stack } from '@mantine/core';
import { useFocusGivenBack } from '../../ui/form-dialog.js';
import { JsonView } from '../../ui/json-view.js';
import { Named } from '../parts/cells.js';
import { Facts } from '../parts/facts.js';
import { useFilters } from '../parts/use-filters.js';
import { type Entry, describeName, describeActor } from './entry.js';

export function EntryDialog({ entry, workspace }: { entry: Entry; workspace: string }) {
  const { at, action, actor, targetId, targetName, details } = entry;
  const [, change] = useFilters();
  useFocusGivenBack();
  return (
    <Modal opened title={describeName(action)} size="lg" onClose={() => change({ entry: null })}>
      <Stack>
        <Facts
          facts={{
            When: new Date(at).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'long' }),
            Action: <Code>{action}</Code>,
            By: <Named name={describeActor(actor)} below={actor.name && actor.id} />,
            To: <Named name={targetName ?? targetId} below={targetName && targetId} />,
            Workspace: workspace,
          }}
        />
        {JSON.stringify(details) !== '{}' && <JsonView value={details} />}
        <Group justify="flex-end" gap="xs">
          <Button
            variant="default"
            onClick={() => change({ entry: null, action: null, target: null, actor: actor.id })}
          >
            All by this actor
          </Button>
          <Button
            variant="default"
            onClick={() => change({ entry: null, action: null, actor: null, target: targetId })}
          >
            All to this target
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
}
