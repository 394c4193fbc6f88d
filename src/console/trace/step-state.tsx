import { Button, Group, Stack, Text } from '@mantine/core';
import { useState } from 'react';
import type { Json } from '../api/json.js';
import { useRead } from '../api/use-read.js';
import { graphql } from '../generated/index.js';
import { JsonView } from '../ui/json-view.js';
import { Loaded } from '../ui/loaded.js';
import { useTrace } from './trace-context.js';
import { useKeptCurrent } from './use-kept-current.js';
import type { ListedStep } from './use-steps.js';

const STATE = graphql(`
  query TraceStepState($runId: ID!, $stepId: ID!, $whole: Boolean!) {
    run(id: $runId) {
      step(id: $stepId) {
        stateBefore @include(if: $whole)
        stateChanges {
          field
          before
          after
        }
      }
    }
  }
`);

/** It is read apart from the step's other values, since the server has to go through the run to know it. */
export function StepState({ step }: { step: ListedStep }) {
  const { run } = useTrace();
  const [whole, setWhole] = useState(false);
  const reading = useRead(STATE, { runId: run.id, stepId: step.id, whole }, { keepsLast: true });
  useKeptCurrent(reading, step.status);
  const { stateBefore, stateChanges } = reading.data?.run?.step ?? {};

  return (
    <Loaded reading={reading}>
      {() => (
        <Stack gap="xs">
          {stateChanges?.map(({ field, before, after }) => (
            <div key={field} role="group" aria-label={field}>
              <Text size="xs" fw={600} ff="monospace">
                {field}
              </Text>
              <Group grow gap={6} align="flex-start" wrap="nowrap">
                <Side title="Before" value={before} />
                <Side title="After" value={after} />
              </Group>
            </div>
          ))}
          {!stateChanges?.length && (
            <Text size="xs" c="dimmed">
              It has changed no field.
            </Text>
          )}
          {stateBefore === undefined ? (
            <Button variant="subtle" size="compact-xs" mr="auto" loading={whole} onClick={() => setWhole(true)}>
              Show the whole state when it began
            </Button>
          ) : (
            <Side title="The whole state when it began" value={stateBefore} />
          )}
        </Stack>
      )}
    </Loaded>
  );
}

function Side({ title, value }: { title: string; value: Json }) {
  return (
    <div>
      <Text size="xs" c="dimmed">
        {title}
      </Text>
      <JsonView value={value} />
    </div>
  );
}
