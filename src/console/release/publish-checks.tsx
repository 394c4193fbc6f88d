import { Accordion } from '@mantine/core';
import type { Reading } from '../api/use-read.js';
import type { CasesOutcomeFragment, ReleaseDiffQuery } from '../generated/graphql.js';
import type { Finding } from '../ir/finding.js';
import { useWorkspace } from '../shell/viewer.js';
import { Loaded } from '../ui/loaded.js';
import { CasesCheck, CasesVerdict } from './cases-check.js';
import { Check } from './check.js';
import { Diff } from './diff.js';
import { Findings, isError } from './findings.js';
import { plural } from './plural.js';
import { ReplayCheck } from './replay-check.js';

interface Props {
  workflowId: string;
  live: string | undefined;
  findings: Finding[];
  changes: Reading<ReleaseDiffQuery>;
  casesRequired: boolean;
  /** What the cases gave when they refused a publish. */
  refusedBy: CasesOutcomeFragment | null | undefined;
}

export function PublishChecks({ workflowId, live, findings, changes, casesRequired, refusedBy }: Props) {
  const mayRehearse = useWorkspace().may('workflows.edit');
  const isValid = !findings.some(isError);
  return (
    <Accordion multiple variant="contained" defaultValue={['Problems', 'Changes', 'Test cases', 'Replay']}>
      <ProblemsCheck findings={findings} />
      {live ? (
        <ChangesCheck live={live} changes={changes} />
      ) : (
        <Check title="Changes" verdict="plain" summary="This is the first version" />
      )}
      {refusedBy ? (
        <CasesVerdict report={refusedBy} required />
      ) : mayRehearse && isValid ? (
        <CasesCheck workflowId={workflowId} required={casesRequired} />
      ) : (
        casesRequired && (
          <Check title="Test cases" verdict="none" summary="They run when you publish, and have to pass" />
        )
      )}
      {mayRehearse && isValid && live && <ReplayCheck workflowId={workflowId} />}
    </Accordion>
  );
}

function ProblemsCheck({ findings }: { findings: Finding[] }) {
  if (findings.length === 0) return <Check title="Problems" verdict="good" summary="None found" />;
  const errors = findings.filter(isError).length;
  return (
    <Check
      title="Problems"
      verdict={errors > 0 ? 'bad' : 'doubtful'}
      summary={errors > 0 ? `${plural(errors, 'error')} to mend before publishing` : plural(findings.length, 'warning')}
    >
      <Findings findings={findings} />
    </Check>
  );
}

function ChangesCheck({ live, changes }: { live: string; changes: Reading<ReleaseDiffQuery> }) {
  const title = 'Changes';
  const diff = changes.data?.diff;
  if (changes.error !== undefined)
    return (
      <Check title={title} verdict="doubtful" summary={`Not compared with ${live}`}>
        <Loaded reading={changes}>{() => null}</Loaded>
      </Check>
    );
  if (!diff) return <Check title={title} verdict="busy" summary={`Comparing with ${live}`} />;
  if (diff.changeCount === 0)
    return <Check title={title} verdict="plain" summary={`The draft means the same as ${live}`} />;
  return (
    <Check
      title={title}
      verdict={diff.breaking ? 'doubtful' : 'plain'}
      summary={`${plural(diff.changeCount, 'change')} from the live version, ${live}`}
    >
      <Diff diff={diff} />
    </Check>
  );
}
