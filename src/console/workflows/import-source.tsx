import { Alert, Button, FileInput, Group, Stack, Text, Textarea } from '@mantine/core';
import { FileUp } from 'lucide-react';
import { useState } from 'react';
import { useClient } from 'urql';
import { describeError } from '../api/describe-error.js';
import type { ImportOutcomeFragment as Report } from '../generated/graphql.js';
import { useWorkspace } from '../shell/viewer.js';
import { readText } from '../ui/read-text.js';
import { PREVIEW_IMPORT } from './import-operations.js';

interface Props {
  /** `first` is the report before any choice is made. */
  onRead(this: void, read: { text: string; first: Report }): void;
  onCancel(this: void): void;
}

export function ImportSource({ onRead, onCancel }: Props) {
  const client = useClient();
  const workspaceId = useWorkspace().id;
  const [file, setFile] = useState<File | null>(null);
  const [pasted, setPasted] = useState('');
  const [{ busy, problem }, setProgress] = useState<{ busy?: boolean; problem?: string }>({});

  async function preview() {
    setProgress({ busy: true });
    try {
      const text = file ? await readText(file) : pasted;
      const { data, error } = await client.query(PREVIEW_IMPORT, { input: { workspaceId, text } });
      setProgress({ problem: error && describeError(error) });
      if (data) onRead({ text, first: data.report });
    } catch (cause) {
      setProgress({ problem: (cause as Error).message });
    }
  }

  return (
    <Stack>
      <Text size="sm" c="dimmed">
        A workflow or a bundle from Weft, as JSON or YAML, or an app that Dify exported. You see what would change
        before anything does.
      </Text>
      <FileInput
        label="File"
        placeholder="Choose a file"
        accept=".json,.yaml,.yml"
        leftSection={<FileUp size={16} />}
        clearable
        clearButtonProps={{ 'aria-label': 'Remove the file' }}
        value={file}
        onChange={(chosen) => (setFile(chosen), setProgress({}))}
      />
      {!file && (
        <Textarea
          label="Or paste its text"
          rows={10}
          spellCheck={false}
          styles={{ input: { fontFamily: 'var(--mantine-font-family-monospace)', fontSize: 12 } }}
          value={pasted}
          onChange={({ currentTarget }) => setPasted(currentTarget.value)}
        />
      )}
      {problem !== undefined && (
        <Alert color="red" py="xs">
          {problem}
        </Alert>
      )}
      <Group justify="flex-end" gap="xs">
        <Button variant="default" onClick={onCancel}>
          Cancel
        </Button>
        <Button onClick={() => void preview()} loading={busy} disabled={!file && pasted.trim() === ''}>
          Preview
        </Button>
      </Group>
    </Stack>
  );
}
