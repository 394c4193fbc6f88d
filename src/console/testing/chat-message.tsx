import { Alert, Anchor, Group, Loader, Stack, Text } from '@mantine/core';
import { useEffect, useState } from 'react';
import { Link } from 'react-router';
import { useAction } from '../api/use-action.js';
import { ApprovalCard } from '../approvals/approval-card.js';
import { isFile } from '../forms/field.js';
import type { ChatMessageFragment } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { CANCEL_RUN } from '../runs/cancel-dialog.js';
import { paths } from '../shell/paths.js';
import { useWorkspace } from '../shell/viewer.js';
import { FileLink } from '../ui/file-link.js';
import { Message } from '../ui/message.js';
import { announceRefusals } from '../ui/refusals.js';
import classes from './chat.module.css';
import { useStreamedReply } from './use-streamed-reply.js';

graphql(`
  fragment ChatMessage on Message {
    id
    turn
    role
    text
    files
    status
    run {
      id
      error {
        message
        hint
      }
      pendingApprovals {
        id
      }
    }
  }
`);

/** A child run's approval opens and closes with no event in the turn's own run. */
const WAITING_RELOAD_MS = 5000;
const UNDER_WAY = new Map([
  ['QUEUED', 'Queued'],
  ['RUNNING', 'Answering'],
  ['WAITING', 'Waiting'],
]);

export function UserMessage({ message }: { message: ChatMessageFragment }) {
  return (
    <Stack gap={4} align="flex-end">
      {message.text && (
        <div className={classes.bubble} data-own>
          {message.text}
        </div>
      )}
      {message.files.filter(isFile).map((file, index) => (
        <FileLink key={index} file={file} />
      ))}
    </Stack>
  );
}

interface Props {
  message: ChatMessageFragment;
  mayStop: boolean;
  reload(this: void): void;
}

export function ReplyMessage({ message: { text: stored, status, run, turn }, mayStop, reload }: Props) {
  const workspace = useWorkspace();
  const underWay = UNDER_WAY.get(status);
  const streamed = useStreamedReply(underWay && run ? run.id : null, reload);
  const stop = useAction(CANCEL_RUN, announceRefusals);
  const text = underWay && status !== 'WAITING' ? streamed.text || stored : stored;

  // An approval stays when it closes, so that its outcome and whatever was typed into it do.
  const [approvalIds, setApprovalIds] = useState<string[]>([]);
  const pendingIds = run?.pendingApprovals.map(({ id }) => id) ?? [];
  if (pendingIds.some((id) => !approvalIds.includes(id))) setApprovalIds([...new Set([...approvalIds, ...pendingIds])]);

  useEffect(() => {
    const timer = status === 'WAITING' ? setInterval(reload, WAITING_RELOAD_MS) : undefined;
    return () => clearInterval(timer);
  }, [status, reload]);

  const note = underWay ?? (status === 'CANCELLED' ? 'Stopped' : status === 'COMPLETED' && !text && 'It said nothing');
  return (
    <Stack gap={6} role="group" aria-label={`Reply ${turn}`} aria-busy={status === 'RUNNING'}>
      {text && <div className={classes.bubble}>{text}</div>}
      {approvalIds.map((id) => (
        <ApprovalCard key={id} approvalId={id} runId={run?.id} isOpen={pendingIds.includes(id)} onDecided={reload} />
      ))}
      {status === 'FAILED' && (
        <Alert color="red" title="This turn failed" py="xs">
          <Message text={run?.error?.message} /> <Message text={run?.error?.hint} />
        </Alert>
      )}
      <Group gap="xs" px={4}>
        {underWay && <Loader size={14} type="dots" color="gray" />}
        {note && (
          <Text size="xs" c="dimmed">
            {(underWay && streamed.problem) ?? note}
          </Text>
        )}
        {run && (
          <Anchor component={Link} to={paths.run(workspace.id, run.id)} size="xs">
            View run
          </Anchor>
        )}
        {run && underWay && mayStop && (
          <Anchor
            component="button"
            type="button"
            size="xs"
            onClick={() => void stop.run({ runId: run.id }).then(reload)}
          >
            Stop
          </Anchor>
        )}
      </Group>
    </Stack>
  );
}
