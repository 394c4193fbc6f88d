import { Alert, Button, Checkbox, Group, Stack } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { useState } from 'react';
import { useAction } from '../api/use-action.js';
import { useRead } from '../api/use-read.js';
import type { NameMappingInput, ImportOutcomeFragment as Report } from '../generated/graphql.js';
import { useWorkspace } from '../shell/viewer.js';
import { Refusals } from '../ui/refusals.js';
import { ImportNames } from './import-names.js';
import { IMPORT, PREVIEW_IMPORT } from './import-operations.js';
import { ImportReport } from './import-report.js';

const UNTOUCHED = { names: [] as NameMappingInput[], replace: false, keepChildren: false };

interface Props {
  text: string;
  first: Report;
  onBack(this: void): void;
  onDone(this: void, result: { workflowId: string; report: Report }): void;
}

/** Each choice is previewed again, and only what has been previewed can be imported. */
export function ImportPreview({ text, first, onBack, onDone }: Props) {
  const workspaceId = useWorkspace().id;
  const action = useAction(IMPORT);
  const [choices, setChoices] = useState(UNTOUCHED);
  const [settled] = useDebouncedValue(choices, 400);
  const names = settled.names.map((name) => ({ ...name, to: name.to.trim() })).filter(({ to }) => to !== '');
  const input = { workspaceId, text, ...settled, names };
  const preview = useRead(PREVIEW_IMPORT, settled === UNTOUCHED ? null : { input }, { keepsLast: true });
  const report = preview.data?.report ?? first;

  const isTaken = ({ action: what }: Report['changes'][number]) => what === 'CONFLICT' || what === 'REPLACE';
  const [own, ...children] = report.changes;
  const offersReplace = choices.replace || (own !== undefined && isTaken(own));
  const offersKeep = choices.keepChildren || children.some(isTaken);

  async function submit() {
    const payload = await action.run({ input });
    if (payload?.workflow && payload.report) onDone({ workflowId: payload.workflow.id, report: payload.report });
  }

  return (
    <Stack>
      <ImportReport report={report}>
        {offersReplace && (
          <Checkbox
            label="Replace the draft that has this key"
            description="Its test cases are replaced too, if the file has any. Its published versions stay."
            checked={choices.replace}
            onChange={({ currentTarget }) => setChoices({ ...choices, replace: currentTarget.checked })}
          />
        )}
        {offersKeep && (
          <Checkbox
            label="Keep this workspace’s child workflows where they differ"
            checked={choices.keepChildren}
            onChange={({ currentTarget }) => setChoices({ ...choices, keepChildren: currentTarget.checked })}
          />
        )}
        <ImportNames
          first={first}
          report={report}
          names={choices.names}
          onChange={(changed) => setChoices({ ...choices, names: changed })}
        />
      </ImportReport>
      {preview.error !== undefined && (
        <Alert color="red" py="xs">
          {preview.error}
        </Alert>
      )}
      <Refusals refusals={action.refusals} />
      <Group justify="flex-end" gap="xs">
        <Button variant="default" onClick={onBack}>
          Back
        </Button>
        {preview.error === undefined ? (
          <Button
            color={own?.action === 'REPLACE' ? 'red' : undefined}
            onClick={() => void submit()}
            loading={action.busy || preview.loading || settled !== choices}
            disabled={report.obstacles.length > 0}
          >
            {own?.action === 'REPLACE' ? 'Import and replace' : 'Import'}
          </Button>
        ) : (
          <Button onClick={preview.reload}>Preview again</Button>
        )}
      </Group>
    </Stack>
  );
}
