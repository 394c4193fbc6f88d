import { concurrencyOf, remember } from '../graph/concurrency.js';
import { flowOf } from '../graph/flow.js';
import type { Outline, OutlineNode, Parsing } from '../parsing/outline.js';
import { type Scopes, fieldsNamedBy, findField } from '../parsing/scopes.js';
import { type Accesses, accessesOf } from './accesses.js';
import { checkBackground } from './background.js';
import type { FlowContext } from './context.js';
import { checkCycles } from './cycles.js';
import { checkStateSchema } from './declarations.js';
import { checkJoins } from './joins.js';
import { sysField } from './names.js';
import { checkNode } from './node.js';
import { checkPaths, reachedFrom } from './paths.js';
import { checkEnds, checkPassRaces, checkRaces } from './races.js';
import type { CheckOptions } from './references.js';
import { checkUnset } from './unset.js';

interface Entry {
  /** Those of its fields that a caller or a loop sets before it starts. */
  given: string[];
  /** The fields of the graphs around it. */
  outer?: Scopes;
}

/** Checks a graph and the bodies within it, and gives back what it does with the fields outside itself. */
export function checkGraph(
  outline: Outline,
  parsing: Parsing,
  options: CheckOptions,
  { given, outer }: Entry,
): Accesses {
  const scopes = [...(outer ?? []), outline.fields];
  const find = (name: string) => findField(scopes, name);
  const state = { ...fieldsNamedBy(outline.nodes, scopes), sys: sysField };
  const bodies = new Map<OutlineNode, Accesses>();
  const locals = new Map(
    outline.nodes.flatMap(({ id, body }) => Array.from(body?.fields.keys() ?? [], (field) => [field, id] as const)),
  );
  checkStateSchema(outline, parsing);
  checkPaths(outline, parsing);

  for (const node of outline.nodes) {
    if (parsing.findings.isFull) break;
    checkNode(node, { state, scopes, locals, inBody: outer !== undefined }, parsing, options);
    if (!node.body) continue;
    const { passes } = node;
    const accesses = checkGraph(node.body, parsing, options, {
      given: Object.keys(passes?.fields ?? {}),
      outer: scopes,
    });
    if (passes?.concurrent) checkPassRaces(accesses, find, parsing);
    bodies.set(node, accesses);
  }

  if (parsing.findings.isFull || parsing.syntaxRoom.isFull) return { reads: [], writes: [] };
  const context = flowContextOf(outline, parsing);
  const awaited = checkBackground(context);
  const accessesAt = remember(({ node }) => accessesOf(node, bodies.get(node), awaited.get(node)));
  const defaulted = [...outline.fields].filter(([, field]) => field.default !== undefined).map(([name]) => name);
  checkCycles(context);
  checkJoins(context);
  const racing = checkRaces(context, accessesAt, find);
  checkEnds(context);
  return {
    reads: checkUnset(context, accessesAt, new Set([...given, ...defaulted]), racing),
    writes: context.flow.vertices
      .flatMap((vertex) => accessesAt(vertex).writes)
      .filter(({ field }) => !outline.fields.has(field)),
  };
}

function flowContextOf(outline: Outline, parsing: Parsing): FlowContext {
  const flow = flowOf(outline);
  const misentered = flow.vertices.filter(({ node, sources }) => node.spec.flow === 'start' && !sources.isEmpty());
  const doubted = outline.nodes.filter(({ id, spec }) => spec.flow !== 'start' && parsing.doubts.has(id));
  const doubtful = reachedFrom(
    outline,
    [...doubted, ...[...flow.tangled, ...misentered].map(({ node }) => node)].map(({ id }) => id),
  );
  const certain = flow.vertices.filter(({ node }) => !doubtful.has(node.id));
  return { ...parsing, outline, flow, concurrency: concurrencyOf(flow), certain };
}
