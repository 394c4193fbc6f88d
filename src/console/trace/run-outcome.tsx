import { Alert, Button, Stack, Tabs, Text } from '@mantine/core';
import { Archive } from 'lucide-react';
import { useRead } from '../api/use-read.js';
import { ApprovalCard } from '../approvals/approval-card.js';
import { graphql } from '../generated/index.js';
import { formatCount } from '../ui/format.js';
import { JsonView } from '../ui/json-view.js';
import { Loaded } from '../ui/loaded.js';
import { describeUsage } from './describe-usage.js';
import { Failure } from './failure.js';
import { useTrace } from './trace-context.js';
import { useKeptCurrent } from './use-kept-current.js';
import { isOver } from './use-progress.js';

const VALUES = graphql(`
  query TraceRunValues($runId: ID!) {
    run(id: $runId) {
      input
      output
      error {
        code
        message
        hint
        nodeId
      }
    }
  }
`);

/** Each card follows its approval, and the passes of a loop may open a thousand. */
const MOST_CARDS = 5;

interface Props {
  onDecided(this: void): void;
  onShowFailed(this: void): void;
}

/** What the run was given, and what it waits for or came to. */
export function RunOutcome({ onDecided, onShowFailed }: Props) {
  const { run } = useTrace();
  const reading = useRead(VALUES, { runId: run.id });
  useKeptCurrent(reading, isOver(run));
  const { input, output = null, error } = reading.data?.run ?? {};

  return (
    <Stack gap="xs">
      {run.detail === 'SUMMARY' && (
        <Alert color="gray" p="xs" icon={<Archive size={16} />} title="The details of this run have been erased">
          It is past its full retention. Its path, times and usage are left, and its inputs, outputs and state are gone.
        </Alert>
      )}
      {run.pendingApprovals.slice(0, MOST_CARDS).map(({ id }) => (
        <ApprovalCard key={id} approvalId={id} runId={run.id} onDecided={onDecided} />
      ))}
      {run.pendingApprovals.length > MOST_CARDS && (
        <Text size="xs" c="dimmed">
          These are the oldest of {formatCount(run.pendingApprovals.length)} open approvals.
        </Text>
      )}
      {error && (
        <Failure error={error}>
          {error.nodeId && (
            <Button variant="default" size="compact-xs" mt="xs" onClick={onShowFailed}>
              Show what failed
            </Button>
          )}
        </Failure>
      )}
      <Loaded reading={reading}>
        {() =>
          run.detail === 'FULL' && (
            <Tabs key={String(output === null)} defaultValue={output === null ? 'input' : 'output'} keepMounted={false}>
              <Tabs.List mb="xs">
                {output !== null && (
                  <Tabs.Tab value="output" fz="xs" px="xs" py={6}>
                    Run output
                  </Tabs.Tab>
                )}
                <Tabs.Tab value="input" fz="xs" px="xs" py={6}>
                  Run input
                </Tabs.Tab>
              </Tabs.List>
              <Tabs.Panel value="output">
                <JsonView value={output} />
              </Tabs.Panel>
              <Tabs.Panel value="input">
                <JsonView value={input} />
              </Tabs.Panel>
            </Tabs>
          )
        }
      </Loaded>
      {run.usage.inputTokens + run.usage.outputTokens > 0 && (
        <Text size="xs" c="dimmed">
          {describeUsage(run.usage)}
        </Text>
      )}
    </Stack>
  );
}
