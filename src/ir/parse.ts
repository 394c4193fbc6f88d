import type { Json } from '../base/json.js';
import { type Diagnostic, hasErrors } from './diagnostic.js';
import type { Field, Fields } from './field.js';
import type { Language, NodeSpec } from './node-spec.js';
import { parseDocument } from './parsing/parse-document.js';
import type { Graph, Workflow } from './workflow.js';

/** Checks the shape of an IR and nothing else. `workflow` is there unless the diagnostics hold an error. */
export function parseWorkflow<Spec extends NodeSpec>(
  ir: Json,
  language: Language<Spec>,
): { workflow?: Workflow<Spec>; diagnostics: Diagnostic[] } {
  const { heading, outline, findings } = parseDocument(ir, language);
  const { diagnostics } = findings;
  if (!heading || !outline || hasErrors(diagnostics)) return { diagnostics };
  // With no error, every node's spec is one of this language's.
  return { workflow: { ...heading, graph: outline as Graph as Graph<Spec> }, diagnostics };
}

/** The fields that a caller may set. */
export function inputFields({ graph }: Pick<Workflow, 'graph'>): Fields {
  const written = writtenFields(graph);
  const isInput = (name: string, field: Field) =>
    field.required || (field.input ?? (field.default === undefined && !written.has(name)));
  return Object.fromEntries([...graph.fields].filter(([name, field]) => isInput(name, field)));
}

/** What the nodes of a graph write, and what its bodies write outside themselves. */
function writtenFields(graph: Graph): Set<string> {
  return new Set(
    graph.nodes.flatMap(({ writes, body }) => [
      ...writes.filter(({ resets }) => !resets).map(({ field }) => field),
      ...(body ? [...writtenFields(body)].filter((field) => !body.fields.has(field)) : []),
    ]),
  );
}
