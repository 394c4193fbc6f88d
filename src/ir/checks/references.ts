import { type Json, isJsonObject, mapValues, own } from '../../base/json.js';
import type { Fields } from '../field.js';
import { type Findings, didYouMean, quote, within } from '../findings.js';
import type { OutlineNode, Parsing, Part } from '../parsing/outline.js';
import { isInput } from '../parsing/read-parts.js';
import { fieldOfSchema } from '../schema-field.js';

export interface Reference {
  kind: string;
  name: string;
  version?: string;
}

/** The capabilities that a workflow may name and, under the kind `workflow`, the workflows. */
export interface Catalogue {
  find(kind: string, name: string, version?: string): Listing | undefined;
  names(kind: string): string[];
}

interface Listing {
  type?: string;
  inputSchema?: Json;
  outputSchema?: Json;
  /** The workflows that calling it can run, and how deep they nest. */
  runs?: { keys: string[]; depth: number };
}

export interface CheckOptions {
  /** Without one, references are not checked. */
  catalogue?: Catalogue;
  /** The tenant's settings that turn node types on. Without them, every type is allowed. */
  optIns?: Readonly<Record<string, boolean>>;
  /** The ids of the nodes whose capabilities need not exist. */
  mocked?: ReadonlySet<string>;
  /** The workflow's own key. By default, the IR's `id`. */
  key?: string;
}

/** What the capability that a node calls takes, and what it adds to the node's result. */
export interface Signature {
  inputs: Fields;
  result: Fields;
}

export function referenceOf({ config }: OutlineNode, part: Part): Reference | undefined {
  if (part.part !== 'capability' || typeof part.content !== 'string') return undefined;
  const version: unknown = part.versionKey && Reflect.get(config, part.versionKey);
  return { kind: part.kind, name: part.content, ...(typeof version === 'string' && { version }) };
}

export function checkReferences(node: OutlineNode, options: CheckOptions, parsing: Parsing): Signature {
  const { catalogue, mocked, key } = options;
  const { findings, language } = parsing;
  let signature: Signature = { inputs: {}, result: {} };
  for (const part of node.parts) {
    const reference = referenceOf(node, part);
    if (!reference || part.part !== 'capability') continue;
    const { kind, name, version } = reference;
    const place = within(node, ...part.at);
    const found = catalogue?.find(kind, name, version);

    if (kind === 'workflow' && key !== undefined && (name === key || found?.runs?.keys.includes(key))) {
      const how = name === key ? 'itself' : `${quote(name)}, which comes back to ${quote(key)}`;
      const hint = 'Repeat work with a `loop` or an edge that goes back.';
      findings.error('SUBGRAPH_RECURSIVE', place, `The workflow runs ${how}.`, hint);
    } else if (found) {
      const { irDepth } = language.limits;
      if ((found.runs?.depth ?? 0) > irDepth) {
        const message = `Child workflows would be nested deeper than the limit of ${irDepth} levels (WEFT_LIMIT_IR_DEPTH).`;
        findings.error('IR_INVALID', place, message, 'Move the nodes of a child into its parent.');
      }
      if (found.type !== undefined) checkType(node, part, `The ${nounOf(kind)} ${quote(name)}`, found.type, findings);
      if (part.resultKey === undefined) continue;
      const inputs = checkInputs(node, `The ${nounOf(kind)} ${quote(name)}`, found.inputSchema, findings);
      signature = { inputs, result: { [part.resultKey]: fieldOfSchema(found.outputSchema) } };
    } else if (catalogue && !mocked?.has(node.id)) {
      const { message, hint } = describeUnknown(reference, catalogue.names(kind), findings);
      findings.error('CAPABILITY_UNKNOWN', place, message, hint);
    }
  }
  return signature;
}

function checkType(
  node: OutlineNode,
  part: Extract<Part, { part: 'capability' }>,
  callee: string,
  type: string,
  findings: Findings,
): void {
  const { types = [type], needs = {} } = part;
  const needed = needs[type];
  if (!types.includes(type)) {
    const hint = `Name one of the type ${types.join(' or ')}, or ask a developer to register one.`;
    const message = `${callee} is of the type ${type}, which this node cannot use.`;
    findings.error('CAPABILITY_UNKNOWN', within(node, ...part.at), message, hint);
  } else if (needed !== undefined && node.intact && Reflect.get(node.config, needed) === undefined) {
    const message = `${callee} is of the type ${type}, which needs \`${needed}\`.`;
    findings.error('INPUT_MISSING', within(node, needed), message, `Add \`${needed}\` to the node.`);
  }
}

function describeUnknown({ kind, name, version = '' }: Reference, names: string[], findings: Findings) {
  if (names.includes(name)) {
    const hint = 'Name a version that is published, or leave it out to take the live one.';
    return { message: `The ${nounOf(kind)} ${quote(name)} has no version ${quote(version)}.`, hint };
  }
  const remedy =
    kind === 'workflow'
      ? 'Publish that workflow in this workspace first.'
      : 'Name one that is registered, or ask a developer to register this one.';
  return {
    message: `There is no ${nounOf(kind)} ${quote(name)}.`,
    hint: didYouMean(findings.suggest(name, names), remedy),
  };
}

const NOUNS: Record<string, string> = { knowledgeBase: 'knowledge base', mcpServer: 'MCP server' };

function nounOf(kind: string): string {
  return own(NOUNS, kind) ?? kind;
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
