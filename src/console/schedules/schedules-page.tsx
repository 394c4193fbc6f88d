import { Anchor, Button, Group, Text } from '@mantine/core';
import { CalendarClock, Plus } from 'lucide-react';
import { useState } from 'react';
import { Link, useParams } from 'react-router';
import { paths } from '../shell/paths.js';
import { useWorkspace } from '../shell/viewer.js';
import { EmptyState } from '../ui/empty-state.js';
import { formatTime, inWords } from '../ui/format.js';
import { Page } from '../ui/page.js';
import { PagedTable } from '../ui/paged-table.js';
import { StatusBadge } from '../ui/status-badge.js';
import { NextTicks } from './next-ticks.js';
import { ScheduleButtons } from './schedule-buttons.js';
import { ScheduleDialog } from './schedule-dialog.js';
import { describeCron } from './timing.js';
import { type Schedule, useSchedules } from './use-schedules.js';

export function SchedulesPage() {
  const { id: workspaceId, may } = useWorkspace();
  const { workflowId } = useParams();
  const pages = useSchedules(workspaceId, workflowId);
  const [isCreating, setCreating] = useState(false);
  const mayManage = may('schedules.manage');

  const runsOf = ({ id, workflow, lastRun }: Schedule) =>
    lastRun ? (
      <>
        <Link to={paths.run(workspaceId, lastRun.id)} aria-label={`Last run: ${inWords(lastRun.status)}`}>
          <StatusBadge status={lastRun.status} />
        </Link>
        <Anchor
          component={Link}
          to={`${paths.workflow(workspaceId, workflow.id, 'runs')}?startedBy=${id}`}
          size="xs"
          display="block"
        >
          All its runs
        </Anchor>
      </>
    ) : (
      '–'
    );

  return (
    <Page
      title="Schedules"
      description="Each tick starts a run of the version that is live then."
      actions={
        mayManage && (
          <Button leftSection={<Plus size={16} />} onClick={() => setCreating(true)}>
            New schedule
          </Button>
        )
      }
    >
      <PagedTable
        pages={pages}
        columns={[
          {
            title: 'Name',
            cell: ({ name, workflow }) => <Lines first={name} second={workflowId ? '' : workflow.name} />,
          },
          { title: 'When', cell: ({ cron, timeZone }) => <Lines first={describeCron(cron)} second={timeZone} /> },
          {
            title: 'Next tick',
            cell: (schedule) => (schedule.paused ? <StatusBadge status="PAUSED" /> : <NextTicks schedule={schedule} />),
          },
          { title: 'Last tick', cell: ({ lastTick }) => (lastTick ? <LastTick {...lastTick} /> : '–') },
          may('runs.read') && { title: 'Last run', cell: runsOf },
          mayManage && {
            title: '',
            cell: (schedule) => <ScheduleButtons schedule={schedule} onChanged={pages.reload} />,
          },
        ]}
        empty={
          <EmptyState icon={CalendarClock} title="No schedules yet">
            A schedule runs a published workflow at set times, such as every morning.
          </EmptyState>
        }
      />
      {isCreating && (
        <ScheduleDialog workflowId={workflowId} onSaved={pages.reload} onClose={() => setCreating(false)} />
      )}
    </Page>
  );
}

function Lines({ first, second }: { first: string; second: string }) {
  return (
    <>
      {first}
      <Text size="xs" c="dimmed">
        {second}
      </Text>
    </>
  );
}

function LastTick({ at, outcome, code, message }: NonNullable<Schedule['lastTick']>) {
  return (
    <>
      <Group gap={6}>
        {formatTime(at)}
        {outcome !== 'STARTED' && <StatusBadge status={outcome} />}
      </Group>
      <Text size="xs" c="dimmed" maw={260}>
        {message ?? code}
      </Text>
    </>
  );
}
