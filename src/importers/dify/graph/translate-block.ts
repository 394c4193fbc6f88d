import { type JsonObject, own } from '../../../base/json.js';
import type { Field } from '../../../ir/field.js';
import { quote } from '../../../ir/findings.js';
import { type Block, ONWARD } from '../canvas.js';
import { labelOf } from '../names.js';
import { withErrorStrategy } from '../blocks/error-strategy.js';
import { translators } from '../blocks/translators.js';
import { keepUntranslated } from '../blocks/unsupported.js';
import { Untranslatable } from '../shapes.js';
import type { BodyOptions, Draft, IrNode, Step, Translator, Variable, Variables } from '../step.js';
import { bareType, memberOf } from '../values/types.js';
import { requireReadable } from './readable.js';
import { partsOf } from './regions.js';
import { chain } from './wiring.js';

/** What a node's place in its graph gives it. */
export interface Setting {
  id: string;
  find: (owner: string, name: string) => Variable | undefined;
  next: (handle: string) => string[];
  body: (options: BodyOptions) => { fields: Map<string, Field>; nodes: JsonObject[] };
  /** In place of the one for its type. */
  translator: Translator | undefined;
}

export function translateBlock(draft: Draft, block: Block, setting: Setting) {
  const noticesBefore = draft.notices.length;
  try {
    const translator = setting.translator ?? own(translators, block.type);
    if (!translator) throw new Untranslatable(`Weft has nothing like Dify's node type ${quote(block.type)}`);
    return attempt(draft, block, setting, (step) => requireReadable(withErrorStrategy(step, translator), draft.limits));
  } catch (error) {
    // What closes a pass is part of its loop, which is then kept whole.
    if (!(error instanceof Untranslatable) || !draft.canvas.blocks.has(block.id)) throw error;
    draft.notices.push(...draft.notices.splice(noticesBefore).filter(({ nodeId }) => nodeId === undefined));
    for (const { id } of partsOf(draft.canvas, block)) draft.placed.set(id, setting.id);
    return attempt(draft, block, setting, (step) => keepUntranslated(step, error.message));
  }
}

function attempt(draft: Draft, block: Block, setting: Setting, translate: Translator) {
  const { id, find } = setting;
  const fields = new Map<string, Field>();
  const variables: Variables = new Map();
  const warned = new Set<string>();

  const step: Step = {
    draft,
    block,
    id,
    idFor: (role) => draft.claimId(`${id}_${role}`),
    isRead: (name) => draft.namesRead(block.id).has(name),
    next: (handle = ONWARD) => setting.next(handle),
    read(selector) {
      if (selector.length > draft.limits.jsonDepth)
        throw new Untranslatable('it reads deeper than a value can be nested');
      // Early exports reach a system variable through the start node, as `sys.query`.
      const throughStart = selector[1]?.startsWith('sys.') ? selector[1].split('.') : undefined;
      const [owner = '', name = '', ...keys] =
        throughStart ?? (selector[1] === 'sys' && selector[2] ? selector.slice(1) : selector);
      const variable = find(owner, name);
      if (variable) return keys.reduce(memberOf, variable);
      const source = draft.canvas.blocks.get(owner)?.title || owner;
      const subject = selector.length > 1 ? `${quote(name)} of ${quote(source)}` : 'a variable that was never chosen';
      step.warn(`It reads ${subject}, which has no value at this node and counts as empty.`, 'Choose another field.');
      return undefined;
    },
    scratch(role, type) {
      const field = draft.claimField(`${id}_${labelOf(role).replace(/^_+/, '')}`);
      fields.set(field, type);
      return field;
    },
    declare(name, type) {
      // A node that may fail and go on leaves some of its variables unset on each way.
      const field = { ...bareType(type), ...(block.data.error_strategy ? { default: null } : {}) };
      const variable: Variable = variables.get(name) ?? { keys: [step.scratch(name, field)], type };
      variables.set(name, variable);
      return variable;
    },
    gives: (outputs) =>
      Object.fromEntries(
        Object.entries(outputs)
          .filter(([name]) => step.isRead(name))
          .map(([name, [type, value]]) => [step.declare(name, type).keys[0], value]),
      ),
    warn(message, hint) {
      if (!warned.has(message)) draft.notices.push({ code: 'IMPORT_CHANGED', nodeId: id, message, hint });
      warned.add(message);
    },
    body(options) {
      const body = setting.body(options);
      return { ...(body.fields.size > 0 && { stateSchema: Object.fromEntries(body.fields) }), nodes: body.nodes };
    },
  };

  const name = labelOf(block.title) || undefined;
  const named = ({ id: nodeId, type, ...keys }: IrNode) => ({
    id: nodeId,
    type,
    name: nodeId === id ? name : undefined,
    ...keys,
  });
  return { nodes: chain(translate(step), () => step.next()).map(named), fields, variables };
}
