import { Group, Paper, SegmentedControl, Stack, Text, Title } from '@mantine/core';
import { useRead } from '../api/use-read.js';
import { graphql } from '../generated/index.js';
import { formatCount } from '../ui/format.js';
import { Loaded } from '../ui/loaded.js';
import { StepList } from './step-list.js';
import { StepRow } from './step-row.js';
import { TraceContext, useTrace } from './trace-context.js';
import classes from './trace.module.css';
import { useKeptCurrent } from './use-kept-current.js';
import { useSteps } from './use-steps.js';

const STEP = graphql(`
  query TraceOneStep($runId: ID!, $stepId: ID!) {
    run(id: $runId) {
      step(id: $stepId) {
        ...TraceStep
      }
    }
  }
`);

/** Which steps are listed. */
export type Scope = 'all' | 'failed' | `node:${string}`;

interface Props {
  scope: Scope;
  onScope(this: void, scope: Scope): void;
  selectedNodeId: string | null;
  /** A selected step that may be in no list here, since the canvas or the address chose it. */
  soughtId: string | undefined;
}

export function Timeline({ scope, onScope, selectedNodeId, soughtId }: Props) {
  const { run } = useTrace();
  const onlyNode = scope.startsWith('node:') ? scope.slice('node:'.length) : undefined;
  const pages = useSteps(
    scope === 'all' ? { topLevel: true } : scope === 'failed' ? { status: ['FAILED'] } : { nodeId: onlyNode },
  );
  const node = run.nodes.find(({ nodeId }) => nodeId === (onlyNode ?? selectedNodeId));
  const scopes: { value: Scope; label: string }[] = [
    { value: 'all', label: 'All' },
    { value: 'failed', label: 'Failed' },
  ];
  if (node && node.stepCount > 1) {
    scopes.push({ value: `node:${node.nodeId}`, label: `${node.nodeId} (${formatCount(node.stepCount)})` });
  }
  const isElsewhere = soughtId !== undefined && pages.data?.every(({ id }) => id !== soughtId);

  return (
    <Stack gap={6}>
      {isElsewhere && <SoughtStep key={soughtId} stepId={soughtId} />}
      <Group justify="space-between" gap="xs">
        <Title order={2} size="sm">
          Steps
        </Title>
        <SegmentedControl
          aria-label="Steps to show"
          size="xs"
          maw="100%"
          data={scopes}
          value={scope}
          onChange={onScope}
        />
      </Group>
      {selectedNodeId !== null && run.nodes.every(({ nodeId }) => nodeId !== selectedNodeId) && (
        <Text size="xs" c="dimmed">
          The run has not reached {selectedNodeId}.
        </Text>
      )}
      <StepList label="Steps" pages={pages} namesPasses />
    </Stack>
  );
}

/** Nothing inside it changes the selection, which would take it away. */
function SoughtStep({ stepId }: { stepId: string }) {
  const trace = useTrace();
  const { run } = trace;
  const reading = useRead(STEP, { runId: run.id, stepId });
  useKeptCurrent(reading, run.lastEvent);
  return (
    <Paper withBorder p={6} mb="xs">
      <Loaded reading={reading}>
        {(data) =>
          data.run?.step ? (
            <ol className={classes.steps} aria-label="Selected step">
              <TraceContext value={{ ...trace, onSelect: undefined }}>
                <StepRow step={data.run.step} namesPass />
              </TraceContext>
            </ol>
          ) : (
            <Text size="sm" c="dimmed">
              This run has no such step.
            </Text>
          )
        }
      </Loaded>
    </Paper>
  );
}
