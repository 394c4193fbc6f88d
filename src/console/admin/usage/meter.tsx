import { Progress, Text } from '@mantine/core';
import type { Measure } from './measures.js';

export function Meter({ measure, used, budget }: { measure: Measure; used: number; budget: number }) {
  const share = budget === 0 ? 1 : used / budget;
  return (
    <div>
      <Progress
        aria-label={`${measure.label} against the budget`}
        value={Math.min(share, 1) * 100}
        color={share >= 1 ? 'red' : share >= 0.8 ? 'orange' : undefined}
        my={6}
      />
      <Text size="xs" c={share >= 1 ? 'red' : 'dimmed'}>
        {measure.format(used)} of {measure.format(budget)}
        {share >= 1 ? ': used up, so model calls fail' : ` (${Math.floor(share * 100)}%)`}
      </Text>
    </div>
  );
}
