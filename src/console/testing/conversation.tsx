import { Button, Stack, Text } from '@mantine/core';
import { MessagesSquare } from 'lucide-react';
import { useRef } from 'react';
import type { JsonObject } from '../api/json.js';
import { usePages } from '../api/use-pages.js';
import { graphql } from '../generated/index.js';
import { EmptyState } from '../ui/empty-state.js';
import { Loaded } from '../ui/loaded.js';
import { ChatComposer } from './chat-composer.js';
import { ReplyMessage, UserMessage } from './chat-message.js';
import classes from './chat.module.css';
import { useInputSchema } from './use-input-schema.js';

const MESSAGES = graphql(`
  query ConversationMessages($id: ID!, $after: String) {
    conversation(id: $id) {
      messages(first: 40, after: $after) {
        nodes {
          ...ChatMessage
        }
        pageInfo {
          ...PageEnd
        }
      }
    }
  }
`);

interface Props {
  workflowId: string;
  /** Undefined until the first message makes one. */
  conversationId: string | undefined;
  draft?: JsonObject;
  /** Why the viewer cannot write in it, if that is so. */
  whyReadOnly?: string;
  beforeStart?: () => Promise<boolean>;
  onSent(this: void, conversationId: string, runId: string): void;
}

export function Conversation({ workflowId, conversationId, draft, whyReadOnly, beforeStart, onSent }: Props) {
  const schema = useInputSchema(workflowId, draft);
  const pages = usePages(
    MESSAGES,
    conversationId === undefined ? null : { id: conversationId },
    (data) => data.conversation?.messages,
  );
  const scroller = useRef<HTMLDivElement>(null);

  return (
    <div className={classes.conversation}>
      <div className={classes.scroller} ref={scroller}>
        {conversationId === undefined ? (
          <EmptyState icon={MessagesSquare} title="No messages yet">
            Each message starts a run of {draft ? 'the draft' : 'the live version'}.
          </EmptyState>
        ) : (
          <Loaded reading={pages}>
            {(messages) => (
              <Stack role="log" aria-label="Messages" gap="sm" className={classes.messages}>
                {pages.more && (
                  <Button variant="subtle" size="xs" onClick={pages.more} loading={pages.loading}>
                    Show earlier messages
                  </Button>
                )}
                {messages
                  .toReversed()
                  .map((message) =>
                    message.role === 'USER' ? (
                      <UserMessage key={message.id} message={message} />
                    ) : (
                      <ReplyMessage key={message.id} message={message} mayStop={!whyReadOnly} reload={pages.reload} />
                    ),
                  )}
              </Stack>
            )}
          </Loaded>
        )}
      </div>
      <Loaded reading={schema}>
        {(inputs) =>
          whyReadOnly || inputs === null ? (
            <Text size="sm" c="dimmed" ta="center" p="md">
              {whyReadOnly ?? 'Nothing is published yet, so there is no live version to talk to.'}
            </Text>
          ) : (
            <ChatComposer
              workflowId={workflowId}
              conversationId={conversationId}
              draft={draft}
              schema={inputs}
              hasState={pages.data?.some(({ status }) => status === 'COMPLETED') ?? false}
              beforeStart={beforeStart}
              onSent={(id, runId) => (pages.reload(), scroller.current?.scrollTo({ top: 0 }), onSent(id, runId))}
            />
          )
        }
      </Loaded>
    </div>
  );
}
