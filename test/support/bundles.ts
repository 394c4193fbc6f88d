import { chain } from './flows.js';

const DIAGNOSTIC = '{ code severity nodeId path message hint }';
const REPORT = `{
  format alreadyLive changes { kind name action versions cases } missing { kind name version description }
  obstacles ${DIAGNOSTIC} diagnostics ${DIAGNOSTIC}
}`;

export async function exportOf(weft, { id }, options = {}): Promise<string> {
  const query = `query ($id: ID!, $version: String, $syntax: BundleSyntax) {
    workflowExport(workflowId: $id, version: $version, syntax: $syntax)
  }`;
  return (await weft.query(query, { id, ...options })).workflowExport;
}

function inputOf({ workspaceId }, document, options) {
  return { workspaceId, text: typeof document === 'string' ? document : JSON.stringify(document, null, 2), ...options };
}

/** The payload, with its `userErrors`. */
export function importInto(weft, document, options = {}) {
  const selection = `workflow { id key draft { ir revision } } diagnostics ${DIAGNOSTIC} report ${REPORT}`;
  return weft.attempt('workflowImport', inputOf(weft, document, options), selection);
}

export async function previewOf(weft, document, options = {}) {
  const query = `query ($input: WorkflowImportInput!) { workflowImportPreview(input: $input) ${REPORT} }`;
  return (await weft.query(query, { input: inputOf(weft, document, options) })).workflowImportPreview;
}

/** Gives `{ says }`. */
export function saying(id: string, says: string) {
  return chain([{ id: 'done', type: 'end', output: { says } }], { id });
}

/** Runs these nodes in turn, and gives the output of each under its node's id. */
export function calling(id: string, callees: Record<string, object>) {
  const nodes = Object.entries(callees).map(([name, callee]) => ({
    id: name,
    type: 'agent' in callee ? 'agent' : 'subgraph',
    ...callee,
    outputMapping: { [name]: '$.output' },
  }));
  return chain([...nodes, { id: 'done', type: 'end' }], { id });
}
