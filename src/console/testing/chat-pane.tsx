import { Button, Group, Stack } from '@mantine/core';
import { SquarePen } from 'lucide-react';
import type { JsonObject } from '../api/json.js';
import { Conversation } from './conversation.js';
import { useRemembered } from './use-remembered.js';

interface Props {
  workflowId: string;
  /** The draft to run, below `WithNodeTypes`. Without it, the live version runs. */
  draft?: JsonObject;
  /** Saves the draft. False if that failed, and nothing must start. */
  beforeStart?(this: void): Promise<boolean>;
  /** Called for each turn. */
  onStarted(this: void, runId: string): void;
}

/** It fills its parent's height. The tab remembers its conversation. */
export function ChatPane({ workflowId, draft, beforeStart, onStarted }: Props) {
  const [conversationId, setConversationId] = useRemembered<string | null>(
    `conversation.${workflowId}.${draft ? 'draft' : 'live'}`,
    null,
  );
  return (
    <Stack gap={0} flex={1} h="100%" mih={320}>
      {conversationId !== null && (
        <Group justify="flex-end" px="xs" pt={6}>
          <Button
            variant="subtle"
            size="compact-sm"
            leftSection={<SquarePen size={14} />}
            onClick={() => setConversationId(null)}
          >
            New conversation
          </Button>
        </Group>
      )}
      <Conversation
        workflowId={workflowId}
        conversationId={conversationId ?? undefined}
        draft={draft}
        beforeStart={beforeStart}
        onSent={(id, runId) => (setConversationId(id), onStarted(runId))}
      />
    </Stack>
  );
}
