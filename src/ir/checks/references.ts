import { type Json, isJsonObject, mapValues } from '../../base/json.js';
import type { Fields } from '../field.js';
import { type Findings, didYouMean, quote, within } from '../findings.js';
import type { OutlineNode } from '../parsing/outline.js';
import { isInput } from '../parsing/read-parts.js';
import { fieldOfSchema } from '../schema-field.js';

/** The capabilities that a workflow may name. */
export interface Catalogue {
  find(kind: string, name: string): { inputSchema?: Json; outputSchema?: Json } | undefined;
  names(kind: string): string[];
}

export interface CheckOptions {
  /** Without one, references are not checked. */
  catalogue?: Catalogue;
  /** The ids of the nodes whose capabilities need not exist. */
  mocked?: ReadonlySet<string>;
}

/** What the capability that a node calls takes, and what it adds to the node's result. */
export interface Signature {
  inputs: Fields;
  result: Fields;
}

export function checkReferences(node: OutlineNode, { catalogue, mocked }: CheckOptions, findings: Findings): Signature {
  let signature: Signature = { inputs: {}, result: {} };
  for (const part of node.parts) {
    if (!catalogue || part.part !== 'capability' || typeof part.content !== 'string') continue;
    const { kind, content: name, resultKey } = part;
    const found = catalogue.find(kind, name);
    if (found && resultKey !== undefined) {
      const inputs = checkInputs(node, `The ${kind} ${quote(name)}`, found.inputSchema, findings);
      signature = { inputs, result: { [resultKey]: fieldOfSchema(found.outputSchema) } };
    } else if (!found && !mocked?.has(node.id)) {
      const meant = findings.suggest(name, catalogue.names(kind));
      const hint = didYouMean(meant, `Name a ${kind} that is registered, or ask a developer to register this one.`);
      findings.error('CAPABILITY_UNKNOWN', within(node, ...part.at), `There is no ${kind} ${quote(name)}.`, hint);
    }
  }
  return signature;
}

function checkInputs(node: OutlineNode, callee: string, schema: Json | undefined, findings: Findings): Fields {
  if (!isJsonObject(schema)) return {};
  const inputs = isJsonObject(schema.properties) ? mapValues(schema.properties, fieldOfSchema) : {};
  const given = new Map(node.sources.filter(isInput).map((source) => [source.name ?? '', source]));
  const unlisted = [...given].filter(([name]) => !Object.hasOwn(inputs, name));

  const required = Array.isArray(schema.required) ? schema.required.filter((name) => typeof name === 'string') : [];
  // In a node that could not be read, the mapping may be the part that is wrong.
  const missing = node.intact || given.size > 0 ? required.filter((name) => !given.has(name)) : [];
  for (const name of missing) {
    const slip = findings.suggest(name, new Map(unlisted).keys());
    const hint =
      slip === undefined ? `Add ${quote(name)} to \`inputMapping\`.` : `Rename ${quote(slip)} to ${quote(name)}.`;
    findings.error('INPUT_MISSING', within(node, 'inputMapping'), `${callee} needs the input ${quote(name)}.`, hint);
  }

  if (schema.additionalProperties === false && !schema.patternProperties) {
    for (const [name, source] of unlisted) {
      const meant = findings.suggest(name, Object.keys(inputs));
      if (meant !== undefined && missing.includes(meant)) continue;
      findings.error('IR_INVALID', source, `${callee} has no input ${quote(name)}.`, didYouMean(meant, 'Remove it.'));
    }
  }
  return inputs;
}
