import { Button, Divider, Group, Paper, Stack } from '@mantine/core';
import { Forward, SearchX, UsersRound } from 'lucide-react';
import { useEffect, useState } from 'react';
import { useRead } from '../api/use-read.js';
import { graphql } from '../generated/index.js';
import { useViewer } from '../shell/viewer.js';
import { EmptyState } from '../ui/empty-state.js';
import { Loaded } from '../ui/loaded.js';
import { ApprovalFacts } from './approval-facts.js';
import { type Approval, mayIn, whyNot } from './approval.js';
import classes from './approvals.module.css';
import { HandOverDialog, ReassignDialog } from './assign-dialogs.js';
import { DecisionForm } from './decision-form.js';
import { useApprovalChanges } from './use-approval-changes.js';

const APPROVAL = graphql(`
  query ApprovalForCard($id: ID!, $runId: ID!, $hasRun: Boolean!) {
    approval(id: $id) {
      ...ShownApproval
    }
    run(id: $runId) @include(if: $hasRun) {
      pendingApprovals {
        ...ShownApproval
      }
    }
  }
`);

interface Props {
  approvalId: string;
  /** A run that waits for it and that the viewer may read. With it, an approval that is for others is shown too. */
  runId?: string;
  /** What that run says of it. It is read again when this changes, since only its assignees hear of changes. */
  isOpen?: boolean;
  /** It is the subject of its page, and so stays there when it closes. */
  isOwnPage?: boolean;
  onDecided?(this: void): void;
}

export function ApprovalCard(props: Props) {
  return <Card key={props.approvalId} {...props} />;
}

function Card({ approvalId, runId, isOpen, isOwnPage = false, onDecided }: Props) {
  const viewer = useViewer();
  const reading = useRead(APPROVAL, { id: approvalId, runId: runId ?? '', hasRun: runId !== undefined });
  const { data, reload } = reading;
  useApprovalChanges(reload, { managed: true, approvalId });
  useEffect(() => {
    if (isOpen === false) reload();
  }, [isOpen, reload]);
  const [dialog, setDialog] = useState<'handOver' | 'reassign'>();

  // One that is taken from the viewer stays on the screen, with whatever they have typed.
  const found = data?.approval ?? data?.run?.pendingApprovals.find(({ id }) => id === approvalId);
  const [approval, setApproval] = useState<Approval>();
  if (found && found !== approval) setApproval(found);
  const isTaken = data !== undefined && !found;

  if (!approval)
    return (
      <Loaded reading={reading}>
        {() => (
          <EmptyState icon={SearchX} title="This approval is not open to you">
            It is meant for someone else, or it no longer exists.
          </EmptyState>
        )}
      </Loaded>
    );

  const canDecide = approval.canDecide && !isTaken;
  const canReassign = approval.status === 'OPEN' && !isTaken && mayIn(viewer, approval, 'approvals.manage');
  const reason = isTaken ? 'This is now with someone else, or has closed.' : whyNot(viewer, approval);
  const close = () => setDialog(undefined);
  const dialogProps = { approval, onClose: close, onDone: () => (close(), reload()) };

  return (
    <Paper component="article" aria-label={approval.title} withBorder p="md" className={classes.card}>
      <Stack gap="sm">
        <Loaded reading={{ ...reading, data: approval }}>
          {() => <ApprovalFacts approval={approval} isOutdated={isTaken} />}
        </Loaded>
        {canDecide && <Divider />}
        <DecisionForm
          approval={approval}
          whyNot={canDecide ? undefined : reason}
          warnsOnLeaving={!isOwnPage}
          onDecided={() => (reload(), onDecided?.())}
          onRefused={reload}
        />
        {(canDecide || canReassign) && (
          <Group gap="xs" justify="center">
            {canDecide && (
              <Button
                variant="subtle"
                size="xs"
                leftSection={<Forward size={14} />}
                onClick={() => setDialog('handOver')}
              >
                Hand over
              </Button>
            )}
            {canReassign && (
              <Button
                variant="subtle"
                size="xs"
                leftSection={<UsersRound size={14} />}
                onClick={() => setDialog('reassign')}
              >
                Reassign
              </Button>
            )}
          </Group>
        )}
      </Stack>
      {dialog === 'handOver' && <HandOverDialog {...dialogProps} />}
      {dialog === 'reassign' && <ReassignDialog {...dialogProps} />}
    </Paper>
  );
}
