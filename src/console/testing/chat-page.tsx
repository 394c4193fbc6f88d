import { Button, Group, SegmentedControl, Text } from '@mantine/core';
import { SquarePen, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { Link, useNavigate, useParams, useSearchParams } from 'react-router';
import { isObject } from '../api/json.js';
import { useRead } from '../api/use-read.js';
import { graphql } from '../generated/index.js';
import { WithNodeTypes } from '../ir/with-node-types.js';
import { NotFound } from '../shell/dead-ends.js';
import { paths } from '../shell/paths.js';
import { useViewer, useWorkspace } from '../shell/viewer.js';
import { Confirm } from '../ui/confirm.js';
import { ListAndDetail } from '../ui/list-and-detail.js';
import { Loaded } from '../ui/loaded.js';
import { ConversationList, useConversations } from './conversation-list.js';
import { Conversation } from './conversation.js';

const CHAT = graphql(`
  query ChatPage($workflowId: ID!, $mayTest: Boolean!, $conversationId: ID!) {
    workflow(id: $workflowId) {
      liveVersion {
        version
      }
      draft @include(if: $mayTest) {
        ir
      }
    }
    conversation(id: $conversationId) {
      id
      endUserId
      workflow {
        id
      }
      owner {
        id
      }
    }
  }
`);

const DELETE = graphql(`
  mutation DeleteConversation($conversationId: ID!) {
    payload: conversationDelete(input: { conversationId: $conversationId }) {
      userErrors {
        ...Refusal
      }
    }
  }
`);

export function ChatPage() {
  const { workflowId = '', conversationId } = useParams();
  const [params, setParams] = useSearchParams();
  const navigate = useNavigate();
  const { principal } = useViewer();
  const { id: workspaceId, may } = useWorkspace();
  const mayStart = may('runs.start');
  const mayTest = mayStart && may('workflows.edit') && may('workflows.read');
  const reading = useRead(CHAT, { workflowId, mayTest, conversationId: conversationId ?? '' }, { keepsLast: true });
  const conversations = useConversations(workflowId);
  const [isDeleting, setDeleting] = useState(false);

  const { workflow, conversation: read } = reading.data ?? {};
  const conversation = read?.id === conversationId && read?.workflow.id === workflowId ? read : undefined;
  const isMissing = conversationId !== undefined && !conversation && !reading.loading;
  const isOthers = conversation !== undefined && conversation.owner.id !== principal.id;
  const ir = workflow?.draft?.ir;
  const draft = (params.get('version') === 'draft' || !workflow?.liveVersion) && isObject(ir) ? ir : undefined;
  const search = params.get('version') === 'draft' ? '?version=draft' : '';
  const linkTo = (id?: string) => paths.workflow(workspaceId, workflowId, id ? `chat/${id}` : 'chat') + search;
  const linkToNew = `${linkTo()}${search ? '&' : '?'}new`;

  function whyReadOnly() {
    if (!mayStart) return 'Your roles let you read conversations, but not send messages.';
    if (isOthers) return 'Only whoever began this conversation can continue it.';
    return conversation?.endUserId ? "This conversation is with an application's user." : undefined;
  }

  function onDeleted() {
    conversations.reload();
    void navigate(linkTo(), { replace: true });
  }

  const list = (
    <>
      <Group justify="space-between" px="md" h={52} wrap="nowrap">
        <Text size="sm" fw={600}>
          Conversations
        </Text>
        {mayStart && (
          <Button
            component={Link}
            to={linkToNew}
            aria-label="New conversation"
            variant="default"
            size="xs"
            leftSection={<SquarePen size={14} />}
          >
            New
          </Button>
        )}
      </Group>
      <ConversationList pages={conversations} currentId={conversationId} linkTo={linkTo} />
    </>
  );

  return (
    <ListAndDetail
      list={list}
      shows={conversationId || params.has('new') ? 'detail' : 'list'}
      back={{ to: linkTo(), label: 'Back to the list' }}
    >
      <Group px="md" h={52} flex="none">
        {mayTest && workflow?.liveVersion && !isOthers && (
          <SegmentedControl
            aria-label="Version that answers"
            size="xs"
            data={[
              { value: 'live', label: `Live (${workflow.liveVersion.version})` },
              { value: 'draft', label: 'Draft' },
            ]}
            value={draft ? 'draft' : 'live'}
            onChange={(version) => setParams({ ...Object.fromEntries(params), version }, { replace: true })}
          />
        )}
        {conversation && (may('conversations.delete') || (mayStart && !isOthers)) && (
          <Button
            variant="default"
            size="xs"
            ml="auto"
            leftSection={<Trash2 size={14} />}
            onClick={() => setDeleting(true)}
          >
            Delete conversation
          </Button>
        )}
      </Group>
      <Loaded reading={reading}>
        {() =>
          isMissing ? (
            <NotFound />
          ) : (
            <WithNodeTypes>
              <Conversation
                workflowId={workflowId}
                conversationId={conversationId}
                draft={draft}
                whyReadOnly={whyReadOnly()}
                onSent={(id) => {
                  conversations.reload();
                  if (conversationId === undefined) void navigate(linkTo(id), { replace: true });
                }}
              />
            </WithNodeTypes>
          )
        }
      </Loaded>
      {isDeleting && conversation && (
        <Confirm
          title="Delete this conversation?"
          submit="Delete"
          mutation={DELETE}
          variables={{ conversationId: conversation.id }}
          onDone={onDeleted}
          onClose={() => setDeleting(false)}
        >
          Its messages go for good, and unfinished turns are cancelled. The runs of its turns stay.
        </Confirm>
      )}
    </ListAndDetail>
  );
}
