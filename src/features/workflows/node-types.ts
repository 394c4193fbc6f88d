import { requireCredential } from '../../access/actor.js';
import { ensure } from '../../base/ensure.js';
import type { JsonObject } from '../../base/json.js';
import type { Fields } from '../../ir/field.js';
import { configSchemaOf } from '../../ir/json-schema.js';
import type { RequestContext } from '../context.js';

const FLOWS = { start: 'START', next: 'NEXT', choose: 'CHOOSE', end: 'END' } as const;

interface NodeTypeDescription {
  type: string;
  description: string;
  flow: (typeof FLOWS)[keyof typeof FLOWS];
  configSchema: JsonObject;
  result: Fields | null;
}

const described = new WeakMap<RequestContext['language'], NodeTypeDescription[]>();

/** The language is the same for every tenant, so anyone with a credential may read it. */
export function listNodeTypes({ actor, language }: RequestContext): NodeTypeDescription[] {
  requireCredential(actor);
  return ensure(described, language, () =>
    [...language.nodeTypes.values()].map((spec) => ({
      type: spec.type,
      description: spec.description,
      flow: FLOWS[spec.flow ?? 'next'],
      configSchema: configSchemaOf(spec, language),
      result: (typeof spec.result === 'function' ? resultOfBareNode(spec.result) : spec.result) ?? null,
    })),
  );
}

/** A result that depends on the node's config is shown as it is for a node with nothing filled in yet. */
function resultOfBareNode(result: (config: unknown) => Fields): Fields {
  return JSON.parse(JSON.stringify(result({}))) as Fields;
}
