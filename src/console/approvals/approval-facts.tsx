import { Anchor, Divider, Group, Stack, Text, ThemeIcon, Title } from '@mantine/core';
import { Check, X } from 'lucide-react';
import { Link } from 'react-router';
import { isObject } from '../api/json.js';
import { paths } from '../shell/paths.js';
import { useViewer } from '../shell/viewer.js';
import { formatTime } from '../ui/format.js';
import { StatusBadge } from '../ui/status-badge.js';
import { type Approval, mayIn, nameOf } from './approval.js';
import classes from './approvals.module.css';
import { ReadableValue } from './readable-value.js';

/** What is asked, of whom, and what has been answered so far. */
export function ApprovalFacts({ approval, isOutdated }: { approval: Approval; isOutdated: boolean }) {
  const viewer = useViewer();
  const { title, status, instructions, context, startedBy, assignees, quorum, decisions, dueAt, closedAt } = approval;
  const readsRun =
    mayIn(viewer, approval, 'runs.read') ||
    (mayIn(viewer, approval, 'runs.start') && startedBy.id === viewer.principal.id);
  const asked = [
    ...(assignees.anyone ? ['Anyone who may decide'] : []),
    ...assignees.users.map(nameOf),
    ...assignees.roles.map((role) => `Anyone with the role ${role}`),
    ...assignees.unknownUsers.map((user) => `${user} (not a member)`),
  ];
  const facts = {
    Assignees: asked.join(', ') || 'Nobody',
    ...(quorum > 1 && { Approvals: `${decisions.filter(({ approved }) => approved).length} of ${quorum}` }),
    ...(dueAt && { Due: formatTime(dueAt) }),
    ...(closedAt && { Closed: formatTime(closedAt) }),
  };

  return (
    <>
      <div>
        <Group justify="space-between" align="flex-start" wrap="nowrap" gap="xs">
          <Title order={2} size="h5" miw={0}>
            {title}
          </Title>
          {!isOutdated && <StatusBadge status={status} />}
        </Group>
        <Text size="xs" c="dimmed" mt={2}>
          {approval.workflowName} · started by {nameOf(startedBy)} · {formatTime(approval.createdAt)}
          {readsRun && (
            <>
              {' · '}
              <Anchor component={Link} to={paths.run(approval.workspaceId, approval.runId)} inherit>
                Open the run
              </Anchor>
            </>
          )}
        </Text>
      </div>
      {instructions && <ReadableValue value={instructions} />}
      {isObject(context) && Object.keys(context).length > 0 && (
        <div className={classes.context}>
          <ReadableValue value={context} />
        </div>
      )}
      <ReadableValue value={facts} />
      {decisions.length > 0 && <Divider />}
      {decisions.map(({ decidedBy, approved, at, comment, data }) => (
        <Group key={decidedBy.id} gap="xs" wrap="nowrap" align="flex-start">
          <ThemeIcon size={20} radius="xl" variant="light" color={approved ? 'teal' : 'red'}>
            {approved ? <Check size={12} /> : <X size={12} />}
          </ThemeIcon>
          <Stack gap={4} flex={1} miw={0}>
            <Text size="sm" fw={500}>
              {nameOf(decidedBy)} {approved ? 'approved' : 'rejected'}{' '}
              <Text span size="xs" c="dimmed">
                {formatTime(at)}
              </Text>
            </Text>
            {comment && <ReadableValue value={comment} />}
            {isObject(data) && Object.keys(data).length > 0 && <ReadableValue value={data} />}
          </Stack>
        </Group>
      ))}
    </>
  );
}
