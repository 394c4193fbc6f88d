import { Text } from '@mantine/core';
import { type Pages, usePages } from '../api/use-pages.js';
import type { ConversationsListQuery } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { formatTime } from '../ui/format.js';
import { LinkedRows } from '../ui/list-and-detail.js';

const CONVERSATIONS = graphql(`
  query ConversationsList($workflowId: ID!, $after: String) {
    conversations(workflowId: $workflowId, first: 20, after: $after) {
      nodes {
        id
        title
        endUserId
        updatedAt
        owner {
          name
        }
        messages(first: 2) {
          nodes {
            text
          }
        }
      }
      pageInfo {
        ...PageEnd
      }
    }
  }
`);

type Conversations = Pages<ConversationsListQuery['conversations']['nodes'][number]>;

export function useConversations(workflowId: string): Conversations {
  return usePages(CONVERSATIONS, { workflowId }, (data) => data.conversations);
}

interface Props {
  pages: Conversations;
  currentId: string | undefined;
  linkTo(this: void, id: string): string;
}

export function ConversationList({ pages, currentId, linkTo }: Props) {
  return (
    <LinkedRows
      label="Conversations"
      pages={pages}
      currentId={currentId}
      linkTo={({ id }) => linkTo(id)}
      empty={
        <Text size="sm" c="dimmed" ta="center" p="xl">
          No conversations yet
        </Text>
      }
    >
      {({ title, messages, endUserId, owner, updatedAt }) => (
        <>
          <Text size="sm" fw={500} truncate>
            {title || messages.nodes.at(-1)?.text.slice(0, 200) || 'Conversation'}
          </Text>
          <Text size="xs" c="dimmed" truncate>
            {endUserId ?? owner.name} · {formatTime(updatedAt)}
          </Text>
        </>
      )}
    </LinkedRows>
  );
}
