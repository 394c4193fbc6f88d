import { Group, Stack, Text } from '@mantine/core';
import { useEffect, useEffectEvent } from 'react';
import { useAction } from '../api/use-action.js';
import type { CasesOutcomeFragment } from '../generated/graphql.js';
import { CaseFailures } from './case-result.js';
import { Check } from './check.js';
import { BranchList, describeCoverage, uncoveredOf } from './coverage.js';
import { RUN_CASES } from './fragments.js';
import { VerdictIcon } from './verdict-icon.js';

const title = 'Test cases';

/** Runs the saved cases on the draft. */
export function CasesCheck({ workflowId, required }: { workflowId: string; required: boolean }) {
  const { run, last, refusals } = useAction(RUN_CASES);
  const start = useEffectEvent(() => void run({ input: { workflowId } }));
  useEffect(() => start(), []);

  if (refusals[0]) return <Check title={title} verdict="doubtful" summary={refusals[0].message} />;
  if (!last?.report) return <Check title={title} verdict="busy" summary="Running them on the draft" />;
  return <CasesVerdict report={last.report} required={required} />;
}

export function CasesVerdict({ report, required }: { report: CasesOutcomeFragment; required: boolean }) {
  const { results, branches, passed } = report;
  if (results.length === 0)
    return required ? (
      <Check title={title} verdict="bad" summary="Cases are required, and there is none. Save a run as a case." />
    ) : (
      <Check title={title} verdict="none" summary="None is saved" />
    );

  const uncovered = uncoveredOf(branches);
  const count = `${results.filter((result) => result.passed).length} of ${results.length} passed`;
  return (
    <Check
      title={title}
      verdict={passed ? (uncovered.length > 0 ? 'doubtful' : 'good') : 'bad'}
      summary={`${count}, ${describeCoverage(branches)}${required && !passed ? '. All have to pass.' : ''}`}
    >
      <Stack gap="xs">
        {results
          .toSorted((a, b) => Number(a.passed) - Number(b.passed))
          .map((result) => (
            <Group key={result.name} gap="xs" wrap="nowrap" align="flex-start">
              <VerdictIcon verdict={result.passed ? 'good' : 'bad'} />
              <div>
                <Text size="sm">{result.name}</Text>
                <CaseFailures result={result} />
              </div>
            </Group>
          ))}
        {uncovered.length > 0 && <BranchList branches={uncovered} />}
      </Stack>
    </Check>
  );
}
