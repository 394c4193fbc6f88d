import { Button, Group, Modal, Stack } from '@mantine/core';
import { useState } from 'react';
import { Link } from 'react-router';
import type { ImportOutcomeFragment as Report } from '../generated/graphql.js';
import { paths } from '../shell/paths.js';
import { useWorkspace } from '../shell/viewer.js';
import { useFocusGivenBack } from '../ui/form-dialog.js';
import { ImportPreview } from './import-preview.js';
import { ImportReport } from './import-report.js';
import { ImportSource } from './import-source.js';

export function ImportDialog({ onImported, onClose }: { onImported(this: void): void; onClose(this: void): void }) {
  useFocusGivenBack();
  const workspaceId = useWorkspace().id;
  const [read, setRead] = useState<{ text: string; first: Report }>();
  const [done, setDone] = useState<{ workflowId: string; report: Report }>();

  return (
    <Modal
      opened
      onClose={onClose}
      title={done ? 'Imported' : 'Import a workflow'}
      size="lg"
      closeOnClickOutside={false}
    >
      <div hidden={read !== undefined}>
        <ImportSource onRead={setRead} onCancel={onClose} />
      </div>
      {read && !done && (
        <ImportPreview
          {...read}
          onBack={() => setRead(undefined)}
          onDone={(result) => (setDone(result), onImported())}
        />
      )}
      {done && (
        <Stack>
          <ImportReport report={done.report} isDone />
          <Group justify="flex-end" gap="xs">
            <Button variant="default" onClick={onClose}>
              Done
            </Button>
            <Button component={Link} to={paths.workflow(workspaceId, done.workflowId)}>
              Open the workflow
            </Button>
          </Group>
        </Stack>
      )}
    </Modal>
  );
}
