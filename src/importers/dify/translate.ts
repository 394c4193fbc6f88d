import { UserError } from '../../base/errors.js';
import { type Json, type JsonObject, isJsonObject } from '../../base/json.js';
import type { Limits } from '../../base/limits.js';
import type { Diagnostic } from '../../ir/diagnostic.js';
import { quote } from '../../ir/findings.js';
import { type Canvas, readCanvas } from './canvas.js';
import { removalsIn, withoutCredentials } from './credentials.js';
import { readGlobals } from './globals.js';
import { translateGraph } from './graph/graph.js';
import { startOf } from './graph/regions.js';
import { layoutOf } from './layout.js';
import { createNamer, labelOf, slugOf } from './names.js';
import { Untranslatable, objectAt, objectsIn, textOf } from './shapes.js';
import type { Draft, Notice } from './step.js';

interface Translation {
  graph: JsonObject;
  notices: Notice[];
}

export function isDifyExport(document: Json): boolean {
  if (!isJsonObject(document) || 'nodes' in document) return false;
  return document.kind === 'app' || (isJsonObject(document.app) && ('workflow' in document || 'mode' in document.app));
}

/**
 * The diagnostics are warnings about what was changed or left out. What could not be translated is in the IR as
 * `unsupported` nodes, which the ordinary check reports for as long as they are there.
 */
export function translateDify(document: Json, limits: Limits): { ir: JsonObject; diagnostics: Diagnostic[] } {
  const nodes = objectAt(objectAt(document, 'workflow'), 'graph').nodes;
  if (objectsIn(nodes).length > limits.irNodes) {
    throw new UserError(
      'LIMIT_EXCEEDED',
      `The export has more nodes than the limit of ${limits.irNodes} (WEFT_LIMIT_IR_NODES).`,
    );
  }
  const cleared = withoutCredentials(document);
  const app = objectAt(cleared, 'app');
  const name = labelOf(textOf(app.name)) || 'Imported from Dify';
  const id = slugOf(name, 'workflow');
  const description = textOf(app.description).toWellFormed().replaceAll('\0', '');

  let translation: Translation;
  try {
    translation = translateApp(cleared, id, limits);
  } catch (error) {
    if (!(error instanceof Untranslatable)) throw error;
    translation = keepWhole(cleared, error.message);
  }
  const ir = { id, name, ...(description !== '' && { description }), ...translation.graph };
  const paths = new Map(pathsIn(ir, ''));
  const diagnostics = translation.notices.map((notice): Diagnostic => ({
    ...notice,
    severity: 'WARNING',
    path: paths.get(notice.nodeId ?? '') ?? '',
  }));
  return { ir, diagnostics };
}

function translateApp(document: Json, key: string, limits: Limits): Translation {
  const mode = textOf(objectAt(document, 'app').mode);
  if (mode !== 'workflow' && mode !== 'advanced-chat') {
    throw new Untranslatable(`its \`app.mode\` is ${quote(mode)}, and only workflows and chatflows have a graph`);
  }
  const workflow = objectAt(document, 'workflow');
  const features = objectAt(workflow, 'features');
  const upload = objectAt(features, 'file_upload');
  const canvas = readCanvas(objectAt(workflow, 'graph'));
  const chat = mode === 'advanced-chat';
  const notices: Notice[] = [];
  const claimField = createNamer(['sys']);
  const version = isJsonObject(document) ? textOf(document.version) : '';
  const globals = readGlobals({ workflow, start: startOf(canvas), key, version, chat }, claimField, notices);
  const draft: Draft = {
    limits,
    canvas,
    chat,
    takesFiles: Boolean(upload.enabled) || Boolean(objectAt(upload, 'image').enabled),
    claimId: createNamer(),
    claimField,
    notices,
    placed: new Map(),
    namesRead: readersOf(canvas),
    global: globals.find,
  };

  const { fields, nodes: translated } = translateGraph(draft);
  const [start, ...rest] = translated;
  const opening = draft.claimId('system_variables');
  const nodes =
    globals.opening.size === 0
      ? translated
      : [
          { ...start, next: opening },
          { id: opening, type: 'assign', set: Object.fromEntries(globals.opening), next: start?.next ?? [] },
          ...rest,
        ];
  for (const { id, data } of [...canvas.blocks.values(), ...canvas.notes]) {
    if (id !== startOf(canvas)?.id) notices.push(...credentialNotices(data, draft.placed.get(id)));
  }
  notices.push(...credentialNotices({ app: objectAt(document, 'app'), features }));
  const answers = [...canvas.blocks.values()].filter(({ type }) => type === 'answer');
  if (
    answers.some(({ id, parentId }) => parentId ?? (answers.length > 1 && canvas.links.some(({ from }) => from === id)))
  ) {
    const message = 'Where a turn has several answers, its message now has a blank line between them.';
    notices.push({ code: 'IMPORT_CHANGED', message, hint: 'To join two without one, put them into one `reply`.' });
  }
  if (canvas.looseEdges > 0) {
    const message = `Edges that join no two nodes, or that leave by an exit that is gone, were left out: ${canvas.looseEdges}.`;
    notices.push({ code: 'IMPORT_CHANGED', message, hint: 'Dify never follows such an edge either.' });
  }
  const layout = layoutOf(
    draft,
    pathsIn({ nodes }, '').map(([id]) => id),
    features,
  );
  return { graph: { stateSchema: Object.fromEntries([...globals.fields, ...fields]), nodes, layout }, notices };
}

function keepWhole(source: Json, reason: string): Translation {
  const nodes: Json = [
    { id: 'start', type: 'start', next: 'app' },
    { id: 'app', type: 'unsupported', reason, source, next: [] },
  ];
  return { graph: { nodes }, notices: credentialNotices(source, 'app') };
}

function credentialNotices(source: Json, nodeId?: string): Notice[] {
  return removalsIn(source).map((path) => ({
    code: 'IMPORT_CREDENTIAL',
    ...(nodeId !== undefined && { nodeId }),
    message: `The credential in \`${path}\` was left out.`,
    hint: 'Register it with the connection or tool that needs it. If the file was shared, replace the credential.',
  }));
}

function readersOf({ blocks }: Canvas): Draft['namesRead'] {
  const names = new Map<string, Set<string>>();
  for (const [owner = '', name = ''] of [...blocks.values()].flatMap(({ mentions }) => mentions)) {
    names.set(owner, (names.get(owner) ?? new Set<string>()).add(name));
  }
  return (id) => names.get(id) ?? new Set();
}

/** The id of each node, with its JSON Pointer. */
function pathsIn(graph: JsonObject, path: string): [string, string][] {
  return objectsIn(graph.nodes).flatMap((node, index): [string, string][] => [
    [textOf(node.id), `${path}/nodes/${index}`],
    ...(node.type === 'loop' ? pathsIn(objectAt(node, 'body'), `${path}/nodes/${index}/body`) : []),
  ]);
}
