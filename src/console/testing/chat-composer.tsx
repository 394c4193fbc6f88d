import { ActionIcon, Group, Stack, Textarea } from '@mantine/core';
import { Paperclip, SendHorizontal } from 'lucide-react';
import { useMemo, useState } from 'react';
import { type Json, type JsonObject, isObject, own } from '../api/json.js';
import type { UploadedFile } from '../api/upload.js';
import { useAction } from '../api/use-action.js';
import { FieldsForm, refusalsOutside } from '../forms/fields-form.js';
import { FilePicker, FileRows } from '../forms/file-controls.js';
import { useUploads } from '../forms/use-uploads.js';
import { graphql } from '../generated/index.js';
import { markOf } from '../ir/nodes.js';
import { Refusals } from '../ui/refusals.js';
import classes from './chat.module.css';
import { MocksEditor } from './mocks-editor.js';
import { useStart } from './use-start.js';
import { useTestInput } from './use-test-input.js';

const SEND = graphql(`
  mutation SendChatMessage($input: ChatSendInput!) {
    payload: chatSend(input: $input) {
      conversation {
        id
      }
      run {
        id
      }
      userErrors {
        ...Refusal
      }
    }
  }
`);

interface Props {
  workflowId: string;
  conversationId: string | undefined;
  draft: JsonObject | undefined;
  schema: Json;
  /** A turn has completed, so the conversation's own fields have their values. */
  hasState: boolean;
  beforeStart: (() => Promise<boolean>) | undefined;
  onSent(this: void, conversationId: string, runId: string): void;
}

export function ChatComposer({ workflowId, conversationId, draft, schema, hasState, beforeStart, onSent }: Props) {
  const [message, setMessage] = useState('');
  const [files, setFiles] = useState<UploadedFile[]>([]);
  const uploads = useUploads((file) => setFiles((all) => [...all, file]));
  const asked = useMemo(() => askedOf(schema, hasState), [schema, hasState]);
  const test = useTestInput(workflowId, asked, draft);
  const action = useAction(SEND);
  const { start, busy, refusals } = useStart(beforeStart);
  const hasInputs = Object.keys(asked.properties).length > 0;
  const others = refusalsOutside(action.refusals, 'input');

  async function send() {
    if (!message.trim() && files.length === 0) return;
    const input = { workflowId, conversationId, message, files: files.map(({ id }) => id), ...test.request() };
    const sent = await start([input, draft], (idempotencyKey) => action.run({ input: { ...input, idempotencyKey } }));
    if (!sent?.conversation || !sent.run) return;
    // The next message may have been begun meanwhile.
    setMessage((now) => (now.startsWith(message) ? now.slice(message.length) : now));
    setFiles((now) => now.filter((file) => !files.includes(file)));
    onSent(sent.conversation.id, sent.run.id);
  }

  return (
    <form className={classes.composer} onSubmit={(event) => (event.preventDefault(), void send())}>
      {(hasInputs || test.mockable.length > 0) && (
        <details
          className={classes.inputs}
          open={(hasInputs && conversationId === undefined) || others.length < action.refusals.length}
          // The browser can point only at a field that is in view.
          onInvalidCapture={({ currentTarget }) => (currentTarget.open = true)}
        >
          <summary>{summaryOf(hasInputs, test.mockable.length, test.request().mocks)}</summary>
          <Stack gap="sm" pt="xs">
            {hasInputs && (
              <FieldsForm schema={asked} value={test.input} onChange={test.setInput} refusals={action.refusals} />
            )}
            <MocksEditor {...test} />
          </Stack>
        </details>
      )}
      <Refusals refusals={[...refusals, ...(hasInputs ? others : action.refusals)]} />
      <FileRows files={files} uploads={uploads} onRemove={(index) => setFiles(files.toSpliced(index, 1))} />
      <Group gap={6} wrap="nowrap" align="flex-end">
        <ActionIcon component="div" variant="default" size="input-sm">
          <Paperclip size={16} />
          <FilePicker aria-label="Attach files" title="Attach files" multiple uploads={uploads} />
        </ActionIcon>
        <Textarea
          aria-label="Message"
          placeholder="Write a message"
          flex={1}
          autosize
          maxRows={8}
          value={message}
          onChange={({ currentTarget }) => setMessage(currentTarget.value)}
          onKeyDown={(event) => {
            if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
            event.preventDefault();
            event.currentTarget.form?.requestSubmit();
          }}
        />
        <ActionIcon type="submit" aria-label="Send" size="input-sm" loading={busy}>
          <SendHorizontal size={16} />
        </ActionIcon>
      </Group>
    </form>
  );
}

/** To send a conversation field again would replace the value that the last turn left. */
function askedOf(schema: Json, hasState: boolean) {
  const properties = own(schema, 'properties');
  const asked = Object.entries(isObject(properties) ? properties : {}).filter(
    ([, property]) => !hasState || markOf(property)?.scope !== 'conversation',
  );
  return { ...(isObject(schema) && schema), properties: Object.fromEntries(asked) };
}

function summaryOf(hasInputs: boolean, mockable: number, mocks: JsonObject | undefined): string {
  const title = mockable === 0 ? 'Inputs' : hasInputs ? 'Inputs and mocks' : 'Mocks';
  return mocks ? `${title} (${Object.keys(mocks).length} mocked)` : title;
}
