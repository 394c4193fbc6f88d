import { Button, Text } from '@mantine/core';
import { FileDown } from 'lucide-react';
import { useState } from 'react';
import { readCredential } from '../api/credential.js';
import type { UploadedFile } from '../api/upload.js';
import { announceRefusals } from './refusals.js';
import { download } from './download.js';

/** A plain link would not carry the credential. */
export function FileLink({ file }: { file: UploadedFile }) {
  const [busy, setBusy] = useState(false);

  async function save() {
    setBusy(true);
    try {
      await fetchFile(file);
    } catch (error) {
      announceRefusals([{ code: 'REQUEST_FAILED', message: `The download failed. ${(error as Error).message}` }]);
    }
    setBusy(false);
  }

  return (
    <Button
      variant="default"
      size="xs"
      fw={500}
      maw="100%"
      miw={0}
      loading={busy}
      aria-label={`Download ${file.name}`}
      leftSection={<FileDown size={14} />}
      rightSection={
        <Text span size="xs" c="dimmed">
          {formatSize(file.size)}
        </Text>
      }
      onClick={() => void save()}
    >
      <Text span inherit truncate lh="md">
        {file.name}
      </Text>
    </Button>
  );
}

async function fetchFile({ id, name }: UploadedFile): Promise<void> {
  const headers = { authorization: `Bearer ${readCredential()}` };
  const response = await fetch(`/files/${encodeURIComponent(id)}`, { headers });
  if (!response.ok) {
    const { errors } = (await response.json()) as { errors?: { message: string }[] };
    throw new Error(errors?.[0]?.message);
  }
  download(name, await response.blob());
}

function formatSize(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 1e6 ? `${Math.round(bytes / 1000)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}
