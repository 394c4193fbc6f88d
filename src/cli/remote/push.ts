import { UserError } from '../../base/errors.js';
import { hasErrors } from '../../ir/diagnostic.js';
import { print } from '../terminal.js';
import { type SendOptions, sendFile } from './send-file.js';

export interface PushOptions extends Omit<SendOptions, 'replace'> {
  publish?: boolean;
  version?: string;
  notes?: string;
}

const PUBLISH = `mutation ($input: WorkflowPublishInput!) {
  workflowPublish(input: $input) { version { version } userErrors { code message } }
}`;

/** Pushing what is already there changes nothing, so it can run on every commit. */
export async function push(path: string, { publish, version, notes, ...options }: PushOptions): Promise<void> {
  if (!publish && (version ?? notes) !== undefined) {
    throw new UserError('INPUT_INVALID', '--version and --notes go with --publish.');
  }
  const { remote, report, workflow } = await sendFile(path, { ...options, replace: true });
  if (hasErrors(report.diagnostics)) {
    throw new UserError(
      'DRAFT_INVALID',
      `${path} has errors${workflow ? '. It is the draft, and is not published' : ''}.`,
    );
  }
  if (!publish || !workflow) return;

  const live = workflow.liveVersion?.version;
  if (report.alreadyLive && (version ?? live) === live) {
    return print(process.stdout, `already live  workflow ${workflow.key} ${live}`);
  }
  // With the revision, an edit that someone saves in between is not published in the file's place.
  const input = { workflowId: workflow.id, version, notes, expectedRevision: workflow.draft.revision };
  type Payload = { version: { version: string } | null; userErrors: UserError[] };
  const { workflowPublish: outcome } = await remote.ask<{ workflowPublish: Payload }>(PUBLISH, { input });
  const [error] = outcome.userErrors;
  if (error) throw new UserError(error.code, `${path} is the draft, and is not published: ${error.message}`);
  print(process.stdout, `published     workflow ${workflow.key} ${outcome.version?.version}`);
}
