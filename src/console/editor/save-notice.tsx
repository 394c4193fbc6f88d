import { Alert, Button, Group, Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import type { Refusal } from '../api/use-action.js';
import { download } from '../ui/download.js';
import { FormDialog } from '../ui/form-dialog.js';
import { useWorkflow } from '../workflows/open-workflow.js';
import type { DraftState, DraftStore } from './draft-store.js';

const small = { variant: 'default', size: 'compact-sm' };

interface Props {
  store: DraftStore;
  draft: DraftState;
  /** Undefined while the JSON view is open, which tells of its own problem. */
  onOpenJson?(this: void): void;
}

/** Why the draft is not being saved, and what can be done about it. */
export function SaveNotice({ store, draft: { save, typed }, onOpenJson }: Props) {
  const { key } = useWorkflow().workflow;
  const downloadMine = (
    <Button {...small} onClick={() => download(`${key}.json`, store.unsaved().text)}>
      Download mine
    </Button>
  );
  return (
    <>
      {save.kind === 'conflict' && <Conflict store={store}>{downloadMine}</Conflict>}
      {(save.kind === 'lost' || save.kind === 'refused') && (
        <Notice
          color={save.kind === 'lost' ? 'orange' : 'red'}
          text={
            save.kind === 'lost'
              ? 'The server is not answering. Keep this tab open: your changes are saved as soon as it does.'
              : `Your changes could not be saved. ${save.message}`
          }
        >
          <Button {...small} onClick={() => void store.flush()}>
            Try again
          </Button>
          {downloadMine}
        </Notice>
      )}
      {typed?.problem !== undefined && onOpenJson && (
        <Notice color="orange" text="The JSON that you typed has a mistake. Mend it or discard it to go on editing.">
          <Button {...small} onClick={onOpenJson}>
            Open the JSON
          </Button>
        </Notice>
      )}
    </>
  );
}

function Conflict({ store, children }: { store: DraftStore; children: ReactNode }) {
  const [asking, setAsking] = useState<'load' | 'overwrite'>();
  const [action, setAction] = useState({ busy: false, refusals: [] as Refusal[] });
  const dialog = { action, danger: true, onClose: () => setAsking(undefined) };

  async function loadTheirs() {
    setAction({ busy: true, refusals: [] });
    const failure = await store.loadTheirs();
    setAction({ busy: false, refusals: failure ? [{ code: failure.kind, message: failure.message }] : [] });
  }

  return (
    <Notice
      color="red"
      text="This draft was saved elsewhere while you had it open. Nothing is saved from here until you choose."
    >
      <Button {...small} onClick={() => setAsking('load')}>
        Load theirs
      </Button>
      {children}
      <Button {...small} onClick={() => setAsking('overwrite')}>
        Save mine over it
      </Button>
      {asking === 'load' && (
        <FormDialog {...dialog} title="Load their draft?" submit="Discard mine" onSubmit={loadTheirs}>
          <Text size="sm">What you see here is discarded. Download it first if you want to keep a copy.</Text>
        </FormDialog>
      )}
      {asking === 'overwrite' && (
        <FormDialog {...dialog} title="Save over their draft?" submit="Overwrite" onSubmit={store.overwrite}>
          <Text size="sm">What was saved elsewhere is replaced by what you see here, and cannot be brought back.</Text>
        </FormDialog>
      )}
    </Notice>
  );
}

function Notice({ color, text, children }: { color: string; text: string; children: ReactNode }) {
  return (
    <Alert color={color} radius={0} py={6} flex="none">
      <Group justify="space-between" gap="xs">
        {text}
        <Group gap="xs">{children}</Group>
      </Group>
    </Alert>
  );
}
