import { Button, Grid, Paper, Stack, Text } from '@mantine/core';
import { FlaskConical, Play } from 'lucide-react';
import { useState } from 'react';
import { Link, useParams } from 'react-router';
import { useAllPages } from '../api/use-all-pages.js';
import { usePages } from '../api/use-pages.js';
import { graphql } from '../generated/index.js';
import { paths } from '../shell/paths.js';
import { useWorkspace } from '../shell/viewer.js';
import { EmptyState } from '../ui/empty-state.js';
import { inWords } from '../ui/format.js';
import { Loaded } from '../ui/loaded.js';
import { Page } from '../ui/page.js';
import { Refusals } from '../ui/refusals.js';
import { TitledCard } from '../ui/titled-card.js';
import { DeleteCaseDialog, EditCaseDialog } from './case-dialogs.js';
import { CaseRow } from './case-row.js';
import { CasesRequired } from './cases-required.js';
import { BranchList, describeCoverage } from './coverage.js';
import { Findings } from './findings.js';
import { plural } from './plural.js';
import { useCaseRuns } from './use-case-runs.js';

const CASES = graphql(`
  query SavedCases($workflowId: ID!, $after: String) {
    workflow(id: $workflowId) {
      cases(first: 200, after: $after) {
        nodes {
          id
          name
          definition
          updatedAt
        }
        pageInfo {
          ...PageEnd
        }
      }
    }
  }
`);

export function CasesPage() {
  const { workflowId = '' } = useParams();
  const mayEdit = useWorkspace().may('workflows.edit');
  const pages = useAllPages(usePages(CASES, { workflowId }, (data) => data.workflow?.cases));
  const runs = useCaseRuns(workflowId);
  const cases = pages.data?.toSorted((a, b) => a.name.localeCompare(b.name)) ?? [];
  const [asking, setAsking] = useState<{ to: 'edit' | 'delete'; saved: (typeof cases)[number] }>();
  const dialog = asking && {
    workflowId,
    saved: asking.saved,
    onClose: () => setAsking(undefined),
    onDone: () => (setAsking(undefined), runs.forget(asking.saved.name), pages.reload()),
  };
  const passed = [...runs.results.values()].filter((result) => result.passed).length;
  const canRun = mayEdit && cases.length > 0;

  return (
    <Page
      title="Test cases"
      description="They run on the draft with mocks: nothing is called, and nobody is asked."
      actions={
        canRun && (
          <Button leftSection={<Play size={16} />} loading={runs.isRunning(null)} onClick={() => void runs.run(null)}>
            Run all
          </Button>
        )
      }
    >
      <Refusals refusals={runs.refusals} />
      {runs.findings.length > 0 && (
        <TitledCard title="Problems in the draft">
          <Findings findings={runs.findings} />
        </TitledCard>
      )}
      <Loaded reading={pages}>
        {() => (
          <Grid>
            <Grid.Col span={{ base: 12, md: 8 }}>
              {cases.length === 0 ? (
                <NoCases workflowId={workflowId} />
              ) : (
                <TitledCard
                  title={plural(cases.length, 'case')}
                  description={
                    runs.results.size > 0 ? `${passed} passed, ${runs.results.size - passed} failed` : undefined
                  }
                >
                  <Stack role="list" aria-label="Cases">
                    {cases.map((saved) => (
                      <CaseRow
                        key={saved.id}
                        saved={saved}
                        result={runs.results.get(saved.name)}
                        isRunning={runs.isRunning(saved.name)}
                        onRun={() => void runs.run(saved.name)}
                        onEdit={() => setAsking({ to: 'edit', saved })}
                        onDelete={() => setAsking({ to: 'delete', saved })}
                      />
                    ))}
                  </Stack>
                </TitledCard>
              )}
            </Grid.Col>
            <Grid.Col span={{ base: 12, md: 4 }}>
              <Stack>
                <CasesRequired workflowId={workflowId} />
                {canRun && (
                  <TitledCard title="Coverage" description={runs.branches && inWords(describeCoverage(runs.branches))}>
                    {runs.branches ? (
                      <BranchList branches={runs.branches} />
                    ) : (
                      <Text size="sm" c="dimmed">
                        Run all cases to see which branches they take.
                      </Text>
                    )}
                  </TitledCard>
                )}
              </Stack>
            </Grid.Col>
          </Grid>
        )}
      </Loaded>
      {dialog && asking.to === 'edit' && <EditCaseDialog {...dialog} names={cases.map(({ name }) => name)} />}
      {dialog && asking.to === 'delete' && <DeleteCaseDialog {...dialog} />}
    </Page>
  );
}

function NoCases({ workflowId }: { workflowId: string }) {
  const { id, may } = useWorkspace();
  return (
    <Paper withBorder>
      <EmptyState
        icon={FlaskConical}
        title="No test cases yet"
        action={
          (may('runs.read') || may('runs.start')) && (
            <Button variant="default" component={Link} to={paths.workflow(id, workflowId, 'runs')}>
              Go to the runs
            </Button>
          )
        }
      >
        A case is made from a run. Open one that has finished and save it as a test case: its calls become mocks, and
        its outcome is what the case expects.
      </EmptyState>
    </Paper>
  );
}
