import { Anchor, Group, Stack } from '@mantine/core';
import { Link } from 'react-router';
import { useNodeTypes } from '../ir/node-types.js';
import { paths } from '../shell/paths.js';
import { Loaded } from '../ui/loaded.js';
import { StatusBadge } from '../ui/status-badge.js';
import { StepList } from './step-list.js';
import { TraceContext, nodesOf, useTrace } from './trace-context.js';
import { useLiveRun } from './use-live-run.js';
import { useSteps } from './use-steps.js';

/** Its steps cannot be selected, since their nodes are not on the canvas. */
export function ChildRun({ runId }: { runId: string }) {
  const { forking } = useTrace();
  const types = useNodeTypes();
  const { reading, streams } = useLiveRun(runId)!;
  return (
    <Loaded reading={reading}>
      {(run) =>
        run && (
          <Stack gap={4}>
            <Group justify="space-between" wrap="nowrap">
              <Anchor component={Link} to={paths.run(run.workspaceId, run.id)} size="sm" truncate>
                {run.workflow.name}
              </Anchor>
              <StatusBadge status={run.status} />
            </Group>
            <TraceContext value={{ run, streams, nodes: nodesOf(run.ir, types), forking }}>
              <Steps label={`Steps of ${run.workflow.name}`} />
            </TraceContext>
          </Stack>
        )
      }
    </Loaded>
  );
}

function Steps({ label }: { label: string }) {
  return <StepList label={label} pages={useSteps({ topLevel: true })} />;
}
