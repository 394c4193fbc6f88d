import { z } from 'zod';
import { StepError } from '../base/errors.js';
import type { Json } from '../base/json.js';
import type { Language } from '../ir/node-spec.js';
import { allNodes } from '../ir/parsing/outline.js';
import { parseDocument } from '../ir/parsing/parse-document.js';
import { value } from '../ir/parts.js';
import type { Reducer } from '../ir/reducers.js';
import type { NodeType } from '../nodes/node-type.js';

/**
 * The language, with a placeholder for each node type and reducer that a stored IR needs and this process lacks, or has
 * in a version that no longer reads it. That is enough to show the IR's runs, and never to execute them.
 */
export function withPlaceholders(
  ir: Json,
  language: Language<NodeType>,
): { language: Language<NodeType>; lacks: string[] } {
  const { outline } = parseDocument(ir, language);
  const nodes = outline ? allNodes(outline) : [];
  const types = new Set(nodes.filter(({ intact }) => !intact).flatMap(({ config }) => config.type ?? []));
  const reducers = new Set(
    [outline, ...nodes.map(({ body }) => body)]
      .flatMap((graph) => [...(graph?.fields.values() ?? [])])
      .flatMap(({ reducer = 'replace' }) => (reducer === 'replace' || language.reducers.has(reducer) ? [] : reducer)),
  );
  return {
    language: {
      ...language,
      nodeTypes: new Map([...language.nodeTypes, ...[...types].map((type) => [type, placeholderType(type)] as const)]),
      reducers: new Map([
        ...language.reducers,
        ...[...reducers].map((name) => [name, placeholderReducer(name)] as const),
      ]),
    },
    lacks: [
      ...[...types].map((type) => `the node type "${type}"`),
      ...[...reducers].map((name) => `the reducer "${name}"`),
    ],
  };
}

function placeholderType(type: string): NodeType {
  return {
    type,
    description: '',
    config: z.record(z.string(), value()),
    result: {},
    effect: 'none',
    // Masking asks this where sensitive values land in the input, and hides all of it when it gets no answer.
    input() {
      throw new Error(`This process lacks the node type "${type}".`);
    },
  };
}

function placeholderReducer(name: string): Reducer {
  return {
    name,
    reduce() {
      throw new StepError('REDUCER_FAILED', `This process lacks the reducer "${name}".`);
    },
  };
}
