import { UserError } from '../../base/errors.js';
import { limitsForBundles } from '../../features/bundles/format.js';
import type { NameMapping } from '../../features/bundles/import/map-names.js';
import type { Report } from '../../features/bundles/import/report.js';
import { printDiagnostics } from '../check.js';
import { type DocumentFile, readDocumentFile } from '../read-file.js';
import { readLimits } from '../settings.js';
import { print } from '../terminal.js';
import { type Remote, type WorkspaceOption, connect } from './server.js';

export interface SendOptions extends WorkspaceOption {
  map?: string[];
  replace?: boolean;
  keepChildren?: boolean;
  preview?: boolean;
}

interface Sent {
  remote: Remote;
  report: Report;
  /** Missing after a preview. */
  workflow?: { id: string; key: string; draft: { revision: number }; liveVersion: { version: string } | null } | null;
}

const DIAGNOSTIC = '{ code severity nodeId path message hint }';
const REPORT = `{
  format alreadyLive changes { kind name action versions } missing { kind name version }
  obstacles ${DIAGNOSTIC} diagnostics ${DIAGNOSTIC}
}`;
const PREVIEW = `query ($input: WorkflowImportInput!) { workflowImportPreview(input: $input) ${REPORT} }`;
const IMPORT = `mutation ($input: WorkflowImportInput!) {
  workflowImport(input: $input) {
    workflow { id key draft { revision } liveVersion { version } } report ${REPORT} userErrors { code message path }
  }
}`;

/** Imports or previews a file, and prints the report. Throws a `UserError` if the import is or would be refused. */
export async function sendFile(path: string, { map = [], preview, ...options }: SendOptions): Promise<Sent> {
  const names = map.map(parseMapping);
  const file = await readDocumentFile(path, limitsForBundles(readLimits(process.env)));
  const remote = await connect(options);
  const { replace, keepChildren } = options;
  const input = { workspaceId: remote.workspaceId, text: file.text, names, replace, keepChildren };
  const { report, workflow } = await (preview ? askForPreview(remote, input, path) : askForImport(remote, input, path));

  const refused = report.obstacles.length > 0;
  printReport(file, path, report, preview === true || refused);
  if (refused) throw new UserError('IMPORT_REFUSED', `${path} cannot be imported. Nothing was changed.`);
  return { remote, report, workflow };
}

async function askForPreview({ ask }: Remote, input: object, path: string): Promise<Omit<Sent, 'remote'>> {
  const answer = await ask<{ workflowImportPreview: Report }>(PREVIEW, { input }).catch((error: unknown) => {
    throw error instanceof UserError ? new UserError(error.code, `${path}: ${error.message}`) : error;
  });
  return { report: answer.workflowImportPreview };
}

async function askForImport({ ask }: Remote, input: object, path: string): Promise<Omit<Sent, 'remote'>> {
  type Payload = Pick<Sent, 'workflow'> & { report: Report | null; userErrors: UserError[] };
  const { workflow, report, userErrors } = (await ask<{ workflowImport: Payload }>(IMPORT, { input })).workflowImport;
  if (report) return { workflow, report };
  throw new UserError('IMPORT_REFUSED', `${path}: ${userErrors[0]?.message}`);
}

function parseMapping(text: string): NameMapping {
  const [, kind, from, to] = /^(\w+):([^=]+)=(.+)$/.exec(text) ?? [];
  if (kind && from && to) return { kind, from, to };
  throw new UserError(
    'INPUT_INVALID',
    `--map needs KIND:FROM=TO, such as model:default=fast, and was given "${text}".`,
  );
}

function printReport(file: DocumentFile, path: string, report: Report, tentative: boolean): void {
  const words = {
    CREATE: tentative ? 'would create' : 'created',
    REPLACE: tentative ? 'would replace' : 'replaced',
    UNCHANGED: 'unchanged',
    KEEP: tentative ? 'would keep' : 'kept',
    CONFLICT: 'conflict',
  };
  const line = (word: string, ...rest: (string | undefined)[]) => `${word.padEnd(14)}${rest.join(' ').trimEnd()}`;
  print(
    process.stdout,
    ...report.changes.map(({ action, kind, name, versions }) => line(words[action], kind, name, versions.join(', '))),
    ...report.missing.map(({ kind, name, version }) => line('missing', kind, name, version)),
  );

  printDiagnostics(process.stdout, file, report.obstacles);
  const place = {
    IR: (pointer: string) => file.place(pointer),
    BUNDLE: (pointer: string) => file.place(`/workflow${pointer}`),
    // The draft was translated, so its paths lead nowhere in the file.
    DIFY: (pointer: string) => (pointer ? `${path} (at ${pointer} of the draft)` : path),
  }[report.format];
  printDiagnostics(process.stdout, { ...file, place }, report.diagnostics);
}
