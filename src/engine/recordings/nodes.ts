import { createHash } from 'node:crypto';
import { type Json, isJsonObject } from '../../base/json.js';
import type { PlannedNode } from '../../compiler/program.js';
import { sharedKeysOf } from '../../ir/document.js';
import { humanNode } from '../../nodes/human.js';
import { calleeOf } from '../../nodes/node-type.js';
import type { ChildLink, LoadedProgram } from '../programs.js';
import { partsOf } from '../trace/masking/step-covers.js';

/** These reach a result only through the step's input, or only say where the run goes next. */
const WITHOUT_BEARING = new Set(['value', 'mapping', 'template', 'predicate', 'targets', 'body']);

const signatures = new WeakMap<PlannedNode, string>();

/** Two nodes with one signature give the same result for the same input, as far as a workflow can tell. */
export function signatureOf(node: PlannedNode): string {
  const known = signatures.get(node);
  if (known) return known;
  const { spec, config } = node;
  const parts = partsOf(node).filter(({ part }) => WITHOUT_BEARING.has(part));
  const left = new Set(
    [...Object.keys(sharedKeysOf(spec).shape), ...parts.map(({ at }) => at.join('/'))].map((path) => `/${path}`),
  );

  function bearing(value: Json, path: string): Json {
    if (Array.isArray(value)) return value.map((item, index) => bearing(item, `${path}/${index}`));
    if (!isJsonObject(value)) return value;
    const kept = Object.entries(value).filter(([key]) => !left.has(`${path}/${key}`));
    return kept.toSorted(([a], [b]) => (a < b ? -1 : 1)).map(([key, part]) => [key, bearing(part, `${path}/${key}`)]);
  }

  // All that is reused of a loop is that it timed out.
  const own = spec.effect === 'passes' ? config.timeoutMs : bearing(config as unknown as Json, '');
  const signature = createHash('sha256')
    .update(JSON.stringify([spec.type, own]))
    .digest('base64url');
  signatures.set(node, signature);
  return signature;
}

export function asksPerson({ spec }: PlannedNode): boolean {
  return spec.type === humanNode.type;
}

/** Whether it gets its result from outside the run: by a call or by a wait. */
export function looksOutside({ spec }: PlannedNode): boolean {
  return spec.effect !== 'none' && spec.effect !== 'passes';
}

/** Whether the flow goes on without its result. */
export function isAside({ spec, config, background }: PlannedNode): boolean {
  return background || calleeOf(spec)?.detached(config) === true;
}

/** The version that a node was linked to, if it runs a workflow by its key. */
export function linkOf({ children }: LoadedProgram, node: PlannedNode): ChildLink | undefined {
  if (children.length === 0) return undefined;
  const named = partsOf(node).find((part) => part.part === 'capability' && part.kind === 'workflow');
  const version = 'version' in node.config ? (node.config.version ?? null) : null;
  return named && children.find((link) => link.key === named.content && link.version === version);
}
