import { Alert, Button, Group, List, Modal, Stack, Text, TextInput } from '@mantine/core';
import { useState } from 'react';
import { Link } from 'react-router';
import { useAction } from '../api/use-action.js';
import { graphql } from '../generated/index.js';
import { paths } from '../shell/paths.js';
import { FormDialog, useFocusGivenBack } from '../ui/form-dialog.js';
import type { RunView } from './use-live-run.js';

const SAVE_CASE = graphql(`
  mutation TraceSaveCase($input: CaseCreateFromRunInput!) {
    payload: caseCreateFromRun(input: $input) {
      case {
        name
      }
      result {
        passed
        failures {
          message
        }
      }
      notes
      userErrors {
        ...Refusal
      }
    }
  }
`);

export function SaveCaseDialog({ run, onClose }: { run: RunView; onClose(this: void): void }) {
  useFocusGivenBack();
  const action = useAction(SAVE_CASE);
  const [name, setName] = useState('');
  const saved = action.last;

  if (!saved?.case) {
    return (
      <FormDialog
        title="Save as test case"
        submit="Save"
        action={action}
        onSubmit={() => action.run({ input: { runId: run.id, name } })}
        onClose={onClose}
      >
        <Text size="sm" c="dimmed">
          The case mocks each call with what this run got, and expects the same path and outcome. Anyone who may read
          the workflow will see this run’s data in it, apart from sensitive values.
        </Text>
        <TextInput
          label="Name"
          required
          data-autofocus
          value={name}
          onChange={(event) => setName(event.currentTarget.value)}
        />
      </FormDialog>
    );
  }

  const { notes, result } = saved;
  return (
    <Modal opened onClose={onClose} title="The test case is saved">
      <Stack>
        <Alert
          color={result?.passed ? 'teal' : 'orange'}
          title={`“${saved.case.name}” ${result?.passed ? 'passes' : 'does not pass yet'}`}
        >
          {result?.passed && 'It was tried on the workflow as this run had it.'}
          {result?.failures.map(({ message }, index) => (
            <div key={index}>{message}</div>
          ))}
        </Alert>
        {notes.length > 0 && (
          <div>
            <Text size="sm" fw={600}>
              Where it departs from the run
            </Text>
            <List size="sm">
              {notes.map((note, index) => (
                <List.Item key={index}>{note}</List.Item>
              ))}
            </List>
          </div>
        )}
        <Group justify="flex-end" gap="xs">
          <Button variant="default" component={Link} to={paths.workflow(run.workspaceId, run.workflow.id, 'cases')}>
            Open the test cases
          </Button>
          <Button onClick={onClose} data-autofocus>
            Done
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
}
