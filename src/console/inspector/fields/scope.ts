// Which fields a node can read, for completion. The server's checks have the last word on that.
import { type Json, type JsonObject, own } from '../../api/json.js';
import type { NodeTypes } from '../../ir/node-types.js';
import { type Path, type PlacedNode, bodyKeyOf } from '../../ir/nodes.js';
import { objectIn, textIn } from '../loose.js';
import { keysMarked, propertiesOf } from '../schema.js';
import { pathOf } from './paths.js';

/** Fields by name. A field of the IR and a JSON Schema agree on `type`, `enum`, `items` and `properties`. */
export interface Scope {
  state: JsonObject;
  /** What templates see besides. */
  inputs: JsonObject;
  result: JsonObject;
}

export interface Known {
  keys: Path;
  field: JsonObject;
}

const text = { type: 'string' };
const integer = { type: 'integer' };
const DEEPEST = 5;
const FILE = { id: text, name: text, mediaType: text, size: integer };
const SYS = {
  type: 'object',
  properties: {
    runId: text,
    now: text,
    userId: text,
    message: text,
    files: { type: 'array', items: { type: 'file' } },
    conversationId: text,
    turn: integer,
    endUserId: text,
  },
};

export const ERROR_FIELDS = { code: text, message: text, nodeId: text, attempts: integer };
export const NO_SCOPE: Scope = { state: {}, inputs: {}, result: {} };

/** `answer` is the schema of what the node's tool or agent gives. */
export function scopeOf(
  ir: JsonObject,
  nodes: PlacedNode[],
  types: NodeTypes,
  placed: PlacedNode,
  answer?: Json,
): Scope {
  function stateIn(parent: PlacedNode | undefined): JsonObject {
    const outer = parent ? stateIn(parent.parent) : {};
    const graph = parent ? own(parent.node, bodyKeyOf(types, parent.type) ?? '') : ir;
    const declared = { ...(parent && passFields(parent, types, outer)), ...objectIn(own(graph, 'stateSchema')) };
    const written = nodes
      .filter((other) => other.parent === parent)
      .flatMap(({ node, type }) =>
        keysMarked(types.get(type)?.configSchema, 'assignments').flatMap(([key]) =>
          Object.keys(objectIn(own(node, key))),
        ),
      );
    // The nearest declarations come first in the list, and also win.
    return { ...declared, ...untyped(written), ...outer, ...declared };
  }
  return {
    state: { ...stateIn(placed.parent), sys: SYS },
    inputs: untyped(Object.keys(objectIn(placed.node.inputMapping))),
    result: resultOf(placed, types, answer),
  };
}

const untyped = (names: string[]) => Object.fromEntries(names.map((name) => [name, { type: 'any' }]));

/** A node with a body names what a pass is given in keys such as `itemAs`. */
function passFields({ node, type }: PlacedNode, types: NodeTypes, outer: JsonObject): JsonObject {
  const schema = types.get(type)?.configSchema;
  const [listKey = ''] = keysMarked(schema, 'value').find(([, mark]) => own(mark.fits, 'type') === 'array') ?? [];
  const list = own(node, listKey);
  const item = list === undefined ? integer : (fieldAt(listFields(outer), list)?.items ?? { type: 'any' });
  return Object.fromEntries(
    Object.entries(propertiesOf(schema)).flatMap(([key, property]) => {
      const name = key.endsWith('As') && textIn(own(node, key) ?? own(property, 'default'));
      return name ? [[name, key === 'indexAs' ? integer : item]] : [];
    }),
  );
}

function resultOf({ node, type }: PlacedNode, types: NodeTypes, answer: Json | undefined): JsonObject {
  const { result, configSchema } = types.get(type) ?? {};
  const [form] = keysMarked(configSchema, 'form');
  const answerKey = textIn(keysMarked(configSchema, 'capability').find(([, mark]) => mark.resultKey)?.[1].resultKey);
  const details = {
    ...(node.outputSchema !== undefined && { output: node.outputSchema }),
    ...(form && { data: { type: 'object', properties: own(node, form[0]) ?? {} } }),
    ...(answerKey && answer ? { [answerKey]: answer } : {}),
  };
  return Object.fromEntries(Object.entries(objectIn(result)).map(([key, field]) => [key, own(details, key) ?? field]));
}

/** The fields and all that is declared within them, the outermost first. */
export function listFields(fields: JsonObject): Known[] {
  const all: Known[] = Object.entries(fields).map(([name, field]) => ({ keys: [name], field: objectIn(field) }));
  for (const { keys, field } of all) {
    if (keys.length >= DEEPEST) break;
    if (field.items) all.push({ keys: [...keys, 0], field: objectIn(field.items) });
    for (const [name, inner] of Object.entries(field.type === 'file' ? FILE : propertiesOf(field))) {
      all.push({ keys: [...keys, name], field: objectIn(inner) });
    }
  }
  return all;
}

export function fieldAt(known: Known[], path: Json): JsonObject | undefined {
  return known.find(({ keys }) => pathOf(keys) === path)?.field;
}
