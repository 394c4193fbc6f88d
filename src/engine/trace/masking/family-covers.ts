import { ensure } from '../../../base/ensure.js';
import { required } from '../../../base/required.js';
import type { PlannedGraph, PlannedNode } from '../../../compiler/program.js';
import type { LoadedProgram } from '../../programs.js';
import {
  type Cover,
  WHOLE,
  coverOfField,
  coverOfFields,
  derivedFrom,
  itemOf,
  nested,
  ofItems,
  ofMembers,
  partOf,
  union,
} from './cover.js';
import type { LateLink } from './late-links.js';
import { type InnerCovers, type StepCovers, coverOfProduct, coverStep, partsOf } from './step-covers.js';

/** A field can be put inside itself without end, so past this many parts all of it counts as sensitive. */
const MOST_PARTS = 500;

/** What is sensitive in the runs of one program and of all that it runs as children. */
export interface FamilyCovers {
  programs: ReadonlyMap<string, LoadedProgram>;
  steps: ReadonlyMap<PlannedNode, StepCovers>;
  /** For the nodes whose steps bring sensitive values into a run, the part of the result that has them. */
  origins: ReadonlyMap<PlannedNode, Cover | undefined>;
  stateOf(graph: PlannedGraph): Cover | undefined;
  endOf(graph: PlannedGraph): InnerCovers;
}

/** The fields of a graph and of those around it that are declared sensitive, in whole or in part. */
export function declaredIn(graph: PlannedGraph): Cover | undefined {
  return union(coverOfFields(graph.fields), graph.outer && declaredIn(graph.outer));
}

/** Follows sensitive values from field to field until nothing is added. Undefined if there are none. */
export function coverFamily(programs: ReadonlyMap<string, LoadedProgram>, late: LateLink[]): FamilyCovers | undefined {
  const all = [...programs.values()];
  const nodes = all.flatMap((program) =>
    program.graphs.flatMap((graph) => graph.nodes.map((node) => ({ program, node }))),
  );
  const origins = new Map<PlannedNode, Cover | undefined>();
  for (const { program, node } of nodes) {
    const product = coverOfProduct(node, program.language.limits);
    const writes = (awaitedBy(program, node) ?? node).writes.some(({ field }) =>
      coverOfField(ownerOf(node.graph, field).fields.get(field) ?? { type: 'any' }),
    );
    if (product || writes) origins.set(node, product);
  }
  const declares = all.some(({ graphs }) => graphs.some((graph) => coverOfFields(graph.fields)));
  if (!declares && origins.size === 0) return undefined;

  const steps = new Map<PlannedNode, StepCovers>();
  const fields = new Map<PlannedGraph, Map<string, Cover>>();
  const fieldsOf = (graph: PlannedGraph) => ensure(fields, graph, () => new Map(coverOfFields(graph.fields)?.members));
  let growing = true;

  function stateOf(graph: PlannedGraph): Cover | undefined {
    const outer = [...((graph.outer && stateOf(graph.outer))?.members ?? [])];
    return ofMembers([...outer.filter(([name]) => !graph.fields.has(name)), ...fieldsOf(graph)]);
  }

  function endOf(graph: PlannedGraph): InnerCovers {
    const ends = graph.nodes.filter(({ spec, config }) => spec.output?.(config));
    const terminating = graph.nodes.flatMap(({ body }) => (body && endsRun(body) ? [endOf(body).output] : []));
    return {
      output: bounded(union(...ends.map((node) => steps.get(node)?.output), ...terminating)),
      message: union(...graph.nodes.map((node) => steps.get(node)?.message)),
    };
  }

  function write(graph: PlannedGraph, writes: Cover | undefined): void {
    for (const [name, written] of writes?.members ?? []) {
      const owner = ownerOf(graph, name);
      const before = fieldsOf(owner).get(name);
      const after = union(before, bounded(union(before, reduced(written, owner.fields.get(name)?.reducer))));
      if (!after || after === before) continue;
      fieldsOf(owner).set(name, after);
      growing = true;
    }
  }

  function visit(program: LoadedProgram, node: PlannedNode): void {
    const { body, spec, config } = node;
    const children = childrenOf(programs, late, program, node);
    const ends = (body ? [body] : children).map(endOf);
    const awaited = awaitedBy(program, node);
    const output = union(...ends.map((end) => end.output));
    const message = union(...ends.map((end) => end.message), awaited && steps.get(awaited)?.message);
    const inner = { output: nested(body ? ['results', 0] : ['output'], output), message };
    const covers = coverStep(node, stateOf(node.graph), inner, program.language.limits);
    write(node.graph, covers.writes);
    for (const child of children) write(child, covers.input);
    covers.input = union(covers.input, ...children.map(declaredIn));
    const [item] = Object.keys(spec.passes?.(config, () => ({ type: 'any' })).fields ?? {});
    if (body && item) write(body, nested([item], itemOf(partOf(covers.input, 'items'))));

    const before = steps.get(node);
    covers.output = union(before?.output, covers.output);
    covers.message = union(before?.message, covers.message);
    if (covers.output !== before?.output || covers.message !== before?.message) growing = true;
    steps.set(node, covers);
  }

  while (growing) {
    growing = false;
    for (const { program, node } of nodes) visit(program, node);
  }
  return { programs, steps, origins, stateOf, endOf };
}

function ownerOf(graph: PlannedGraph, name: string): PlannedGraph {
  return graph.outer && !graph.fields.has(name) ? ownerOf(graph.outer, name) : graph;
}

function endsRun(graph: PlannedGraph): boolean {
  return graph.nodes.some(({ spec, config, body }) => (body ? endsRun(body) : spec.output?.(config)?.alone));
}

function awaitedBy({ nodes }: LoadedProgram, { awaits }: PlannedNode): PlannedNode | undefined {
  return awaits === undefined ? undefined : nodes.get(awaits);
}

function childrenOf(programs: FamilyCovers['programs'], late: LateLink[], program: LoadedProgram, node: PlannedNode) {
  const named = partsOf(node).find((part) => part.part === 'capability' && part.kind === 'workflow');
  const version = 'version' in node.config ? (node.config.version ?? null) : null;
  const links = [
    ...program.children.filter((child) => child.key === named?.content && child.version === version),
    ...late.filter((link) => link.nodeId === node.id && programs.get(link.parentProgramId) === program),
  ];
  return links.map(({ programId }) => required(programs.get(programId)?.graphs[0]));
}

function reduced(written: Cover, reducer = 'replace'): Cover | undefined {
  if (reducer === 'replace' || reducer === 'merge') return written;
  return reducer === 'append' ? ofItems(union(written, itemOf(written))) : derivedFrom(written);
}

function bounded(cover: Cover | undefined): Cover | undefined {
  const parts = [cover];
  for (const part of parts) {
    if (parts.length > MOST_PARTS) return WHOLE;
    parts.push(...(part?.members?.values() ?? []), ...(part?.items ? [part.items] : []));
  }
  return cover;
}
