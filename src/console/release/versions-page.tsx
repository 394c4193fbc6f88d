import { Button, Grid, Paper, Stack } from '@mantine/core';
import { History } from 'lucide-react';
import { useState } from 'react';
import { useNavigate, useParams } from 'react-router';
import { useRead } from '../api/use-read.js';
import type { VersionsStateQuery } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { NotFound } from '../shell/dead-ends.js';
import { paths } from '../shell/paths.js';
import { useWorkspace } from '../shell/viewer.js';
import { EmptyState } from '../ui/empty-state.js';
import { Loaded } from '../ui/loaded.js';
import { Page } from '../ui/page.js';
import { useParamsInUrl } from '../ui/use-params-in-url.js';
import { useWorkflow } from '../workflows/open-workflow.js';
import { CanaryCard } from './canary-card.js';
import { TitledCard } from '../ui/titled-card.js';
import { Comparison } from './comparison.js';
import { RestoreDialog } from './restore-dialog.js';
import { RollbackDialog } from './rollback-dialog.js';
import { useVersions } from './use-versions.js';
import { VersionRow } from './version-row.js';
import { VersionViewer } from './version-viewer.js';

const STATE = graphql(`
  query VersionsState($workflowId: ID!) {
    workflow(id: $workflowId) {
      id
      draft {
        revision
      }
      liveVersion {
        version
      }
      canary {
        percent
        version {
          version
          publishedAt
        }
      }
    }
  }
`);

export function VersionsPage() {
  const { workflowId = '' } = useParams();
  const reading = useRead(STATE, { workflowId });
  const header = useWorkflow();
  const reload = () => (reading.reload(), header.reload());
  return (
    <Page
      title="Versions"
      description="A published version never changes, and a run finishes on the one it started on."
    >
      <Loaded reading={reading}>
        {({ workflow }) =>
          !workflow ? (
            <NotFound />
          ) : workflow.liveVersion ? (
            <Published workflow={workflow} live={workflow.liveVersion.version} reload={reload} />
          ) : (
            <Paper withBorder>
              <EmptyState icon={History} title="Nothing is published yet">
                Publishing the draft from the editor makes the first version.
              </EmptyState>
            </Paper>
          )
        }
      </Loaded>
    </Page>
  );
}

interface Props {
  workflow: NonNullable<VersionsStateQuery['workflow']>;
  live: string;
  reload(this: void): void;
}

function Published({ workflow: { id: workflowId, draft, canary }, live, reload }: Props) {
  const workspace = useWorkspace();
  const navigate = useNavigate();
  const pages = useVersions(workflowId);
  const [params, change] = useParamsInUrl();
  const [asking, setAsking] = useState<{ to: 'rollBack' | 'restore'; version: string }>();
  const close = () => setAsking(undefined);
  const viewed = params.get('view');
  const numbers = pages.data?.map(({ version }) => version) ?? [];

  return (
    <>
      {canary && (
        <CanaryCard
          workflowId={workflowId}
          live={live}
          canary={canary.version.version}
          percent={canary.percent}
          since={canary.version.publishedAt}
          onChanged={reload}
        />
      )}
      <Grid>
        <Grid.Col span={{ base: 12, md: 4 }}>
          <TitledCard title="History">
            <Loaded reading={pages}>
              {(versions) => (
                <Stack role="list">
                  {versions.map((version, index) => {
                    const [number, earlier] = [version.version, numbers[index + 1]];
                    return (
                      <VersionRow
                        key={version.id}
                        version={version}
                        isLive={number === live}
                        percent={number === canary?.version.version ? canary.percent : undefined}
                        onView={() => change({ view: number })}
                        onCompare={earlier ? () => change({ from: earlier, to: number }) : undefined}
                        onRollBack={() => setAsking({ to: 'rollBack', version: number })}
                        onRestore={() => setAsking({ to: 'restore', version: number })}
                      />
                    );
                  })}
                </Stack>
              )}
            </Loaded>
            {pages.more && (
              <Button variant="subtle" onClick={pages.more} loading={pages.loading}>
                Show more
              </Button>
            )}
          </TitledCard>
        </Grid.Col>
        <Grid.Col span={{ base: 12, md: 8 }}>
          <div style={{ position: 'sticky', top: 16 }}>
            <Comparison workflowId={workflowId} live={live} numbers={numbers} />
          </div>
        </Grid.Col>
      </Grid>
      {viewed !== null && (
        <VersionViewer key={viewed} workflowId={workflowId} version={viewed} onClose={() => change({ view: null })} />
      )}
      {asking?.to === 'rollBack' && (
        <RollbackDialog
          workflowId={workflowId}
          version={asking.version}
          live={live}
          canary={canary?.version.version}
          onDone={() => (close(), reload())}
          onClose={close}
        />
      )}
      {asking?.to === 'restore' && (
        <RestoreDialog
          workflowId={workflowId}
          version={asking.version}
          revision={draft.revision}
          onDone={() => (reload(), void navigate(paths.workflow(workspace.id, workflowId)))}
          onStale={reload}
          onClose={close}
        />
      )}
    </>
  );
}
