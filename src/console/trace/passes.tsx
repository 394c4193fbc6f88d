import { ActionIcon, Group, NumberInput, Stack, Text } from '@mantine/core';
import { clamp } from '@mantine/hooks';
import { ChevronLeft, ChevronRight } from 'lucide-react';
import { useState } from 'react';
import { formatCount } from '../ui/format.js';
import { StepList } from './step-list.js';
import { type ListedStep, useSteps } from './use-steps.js';

/** One pass of a loop at a time, however many it has. */
export function Passes({ loop }: { loop: ListedStep }) {
  const [typed, setTyped] = useState<string | number>(1);
  const pass = clamp(Number(typed), 1, loop.passCount);
  const pages = useSteps({ pass: { loopStepId: loop.id, index: pass - 1 } });
  return (
    <Stack gap={4}>
      <Group gap={6} wrap="nowrap">
        <Text size="xs">Pass</Text>
        <NumberInput
          aria-label={`Pass of ${loop.nodeId}`}
          size="xs"
          w={68}
          min={1}
          max={loop.passCount}
          allowDecimal={false}
          allowNegative={false}
          hideControls
          value={typed}
          onChange={setTyped}
        />
        <Text size="xs" flex={1}>
          of {formatCount(loop.passCount)}
        </Text>
        <ActionIcon
          variant="default"
          aria-label="Previous pass"
          disabled={pass === 1}
          onClick={() => setTyped(pass - 1)}
        >
          <ChevronLeft size={14} />
        </ActionIcon>
        <ActionIcon
          variant="default"
          aria-label="Next pass"
          disabled={pass === loop.passCount}
          onClick={() => setTyped(pass + 1)}
        >
          <ChevronRight size={14} />
        </ActionIcon>
      </Group>
      <StepList label={`Steps of pass ${pass}`} pages={pages} />
    </Stack>
  );
}
