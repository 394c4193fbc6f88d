import { writeFile } from 'node:fs/promises';
import { UserError, messageOf } from '../../base/errors.js';
import { type WorkspaceOption, connect } from './server.js';

export interface ExportOptions extends WorkspaceOption {
  version: string;
  yaml?: boolean;
  out?: string;
}

const FIND = 'query ($id: ID!, $key: String!) { workflowByKey(workspaceId: $id, key: $key) { id } }';
const EXPORT = `query ($id: ID!, $version: String, $syntax: BundleSyntax) {
  workflowExport(workflowId: $id, version: $version, syntax: $syntax)
}`;

export async function exportBundle(key: string, { version, yaml, out, ...options }: ExportOptions): Promise<void> {
  const { ask, workspaceId } = await connect(options);
  const found = await ask<{ workflowByKey: { id: string } | null }>(FIND, { id: workspaceId, key });
  const id = found.workflowByKey?.id;
  const syntax = yaml || /\.ya?ml$/i.test(out ?? '') ? 'YAML' : 'JSON';
  const text = id && (await ask<{ workflowExport: string | null }>(EXPORT, { id, version, syntax })).workflowExport;
  if (!text) throw new UserError('NOT_FOUND', `The workspace has no workflow "${key}" that the key may read.`);

  if (out === undefined) return void process.stdout.write(text);
  await writeFile(out, text).catch((error: unknown) => {
    throw new UserError('FILE_UNWRITABLE', `${out} cannot be written: ${messageOf(error)}`);
  });
}
