import { Stack } from '@mantine/core';
import type { Finding } from '../ir/finding.js';
import { FindingLine } from '../ui/finding-line.js';

export const isError = ({ severity }: Finding) => severity === 'ERROR';

/** Errors first. */
export function Findings({ findings }: { findings: Finding[] }) {
  return (
    <Stack gap="xs">
      {findings
        .toSorted((a, b) => Number(isError(b)) - Number(isError(a)))
        .map((finding, index) => (
          <FindingLine key={index} finding={finding} place={finding.nodeId ?? undefined} />
        ))}
    </Stack>
  );
}
