import { Alert, Anchor, Box, Flex, Modal, Text } from '@mantine/core';
import { Link } from 'react-router';
import { type Json, own } from '../api/json.js';
import { useAction } from '../api/use-action.js';
import { useRead } from '../api/use-read.js';
import type { PublishSubjectQuery } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { paths } from '../shell/paths.js';
import { useWorkspace } from '../shell/viewer.js';
import { useFocusGivenBack } from '../ui/form-dialog.js';
import { Loaded } from '../ui/loaded.js';
import { Refusals } from '../ui/refusals.js';
import { DIFF } from './diff.js';
import { isError } from './findings.js';
import { PublishChecks } from './publish-checks.js';
import { PublishForm, type Release } from './publish-form.js';

const SUBJECT = graphql(`
  query PublishSubject($workflowId: ID!) {
    workflow(id: $workflowId) {
      casesRequired
      draft {
        ir
        revision
        diagnostics {
          ...Finding
        }
      }
      liveVersion {
        version
      }
      canary {
        version {
          version
        }
      }
    }
  }
`);

const PUBLISH = graphql(`
  mutation PublishDraft($input: WorkflowPublishInput!) {
    payload: workflowPublish(input: $input) {
      version {
        version
      }
      diagnostics {
        ...Finding
      }
      casesReport {
        ...CasesOutcome
      }
      userErrors {
        ...Refusal
      }
    }
  }
`);

interface Props {
  workflowId: string;
  /** The draft's saved revision, which is the one that is published. */
  revision: number;
  onClose(this: void): void;
  onPublished(this: void, version: string): void;
}

export function PublishDialog(props: Props) {
  useFocusGivenBack();
  const reading = useRead(SUBJECT, { workflowId: props.workflowId });
  return (
    <Modal opened onClose={props.onClose} title="Publish the draft" size={1040} closeOnClickOutside={false}>
      <Loaded reading={reading}>
        {({ workflow }) =>
          workflow ? <Publishing {...props} workflow={workflow} /> : <Text>The workflow has been deleted.</Text>
        }
      </Loaded>
    </Modal>
  );
}

type Subject = NonNullable<PublishSubjectQuery['workflow']>;

function Publishing({ workflowId, revision, onClose, onPublished, workflow }: Props & { workflow: Subject }) {
  const { draft, canary, casesRequired } = workflow;
  const live = workflow.liveVersion?.version;
  const workspace = useWorkspace();
  const changes = useRead(DIFF, live ? { workflowId, from: live, to: 'draft' } : null);
  const publish = useAction(PUBLISH);
  const findings = publish.last?.diagnostics.length ? publish.last.diagnostics : draft.diagnostics;
  // The checks are of the draft as it is now, so they would say nothing of the revision to publish.
  const isStale = draft.revision !== revision;

  async function submit(release: Release) {
    const payload = await publish.run({ input: { workflowId, expectedRevision: revision, ...release } });
    if (payload?.version) onPublished(payload.version.version);
  }

  return (
    <Flex gap="lg" direction={{ base: 'column', sm: 'row' }} align={{ sm: 'flex-start' }}>
      <Box flex={1} miw={0}>
        <PublishChecks
          workflowId={workflowId}
          live={live}
          findings={findings}
          changes={changes}
          casesRequired={casesRequired}
          refusedBy={publish.last?.casesReport}
        />
      </Box>
      <Box w={{ sm: 290 }} pos={{ sm: 'sticky' }} top={60}>
        <PublishForm
          suggested={live ? changes.data?.diff?.suggestedVersion : firstNumberOf(draft.ir)}
          live={live}
          breaking={changes.data?.diff?.breaking ?? false}
          blocked={isStale || Boolean(canary) || draft.diagnostics.some(isError) || changes.loading}
          busy={publish.busy}
          onSubmit={(release) => void submit(release)}
          onClose={onClose}
        >
          {isStale && (
            <Alert color="orange" py="xs">
              The draft was saved elsewhere since you opened it. Reload the page, and look at it before you publish.
            </Alert>
          )}
          {canary && (
            <Alert color="orange" py="xs">
              {canary.version.version} is still a canary.{' '}
              <Anchor component={Link} to={paths.workflow(workspace.id, workflowId, 'versions')} inherit>
                Promote or abort it
              </Anchor>{' '}
              first.
            </Alert>
          )}
          <Refusals refusals={publish.refusals} />
        </PublishForm>
      </Box>
    </Flex>
  );
}

function firstNumberOf(ir: Json): string {
  const stated = own(ir, 'version');
  return typeof stated === 'string' && /^\d+\.\d+\.\d+/.test(stated) ? stated : '1.0.0';
}
