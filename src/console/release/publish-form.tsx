import { Button, Group, Radio, Stack, TextInput, Textarea } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { PercentInput } from './percent-input.js';

export interface Release {
  version?: string;
  notes?: string;
  canaryPercent?: number;
}

interface Props {
  suggested: string | null | undefined;
  live: string | undefined;
  breaking: boolean;
  blocked: boolean;
  busy: boolean;
  onSubmit(this: void, release: Release): void;
  onClose(this: void): void;
  /** What stands in the way, shown above the buttons. */
  children: ReactNode;
}

export function PublishForm({ suggested, live, breaking, blocked, busy, onSubmit, onClose, children }: Props) {
  const [typed, setTyped] = useState<string>();
  const [notes, setNotes] = useState('');
  const [audience, setAudience] = useState('everyone');
  const [percent, setPercent] = useState<number | string>(10);
  const version = typed ?? suggested ?? '';
  const isCanary = audience === 'canary' && !breaking;

  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        onSubmit({
          version: version.trim() || undefined,
          notes: notes.trim() || undefined,
          canaryPercent: isCanary ? Number(percent) : undefined,
        });
      }}
    >
      <Stack>
        <TextInput
          label="Version"
          description={suggested && live ? `The changes suggest ${suggested}` : undefined}
          placeholder="The next free number"
          data-autofocus
          value={version}
          onChange={({ currentTarget }) => setTyped(currentTarget.value)}
        />
        <Textarea
          label="Notes"
          placeholder="What changed, and why"
          autosize
          minRows={3}
          maxRows={8}
          value={notes}
          onChange={({ currentTarget }) => setNotes(currentTarget.value)}
        />
        {live && (
          <Radio.Group label="Who gets it" value={isCanary ? 'canary' : 'everyone'} onChange={setAudience}>
            <Stack gap="xs" mt={6}>
              <Radio value="everyone" label="Everyone" description={`Runs in flight finish on ${live}.`} />
              <Radio
                value="canary"
                label="A canary"
                disabled={breaking}
                description={breaking ? 'Not for a version that breaks callers.' : `${live} keeps the other runs.`}
              />
            </Stack>
          </Radio.Group>
        )}
        {isCanary && <PercentInput value={percent} onChange={setPercent} />}
        {children}
        <Group justify="flex-end" gap="xs">
          <Button variant="default" onClick={onClose}>
            Cancel
          </Button>
          <Button type="submit" disabled={blocked} loading={busy}>
            Publish
          </Button>
        </Group>
      </Stack>
    </form>
  );
}
