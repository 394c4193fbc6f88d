import { type Json, type JsonObject, own } from '../../base/json.js';
import type { Field } from '../../ir/field.js';
import { quote } from '../../ir/findings.js';
import { REMOVED, removalsIn } from './credentials.js';
import { type Claim, labelOf } from './names.js';
import { Untranslatable, objectsIn, textOf } from './shapes.js';
import type { Draft, Notice, Variable, Variables } from './step.js';
import { FILES, NUMBER, TEXT, constantFor, fieldOf } from './values/types.js';

interface Source {
  workflow: JsonObject;
  start: { id: string; data: JsonObject } | undefined;
  key: string;
  version: string;
  chat: boolean;
}

interface Globals {
  find: Draft['global'];
  fields: Map<string, Field>;
  /** The values of the fields that a first step has to work out. */
  opening: Map<string, Json>;
}

/** Dify counted a chat's turns from 0 in the time of these versions of its format. */
const COUNTS_FROM_ZERO = /^0\.(1\.[45]|[23]\.)/;

/** The variables that every node sees. Inputs claim their names first, since callers use them. */
export function readGlobals(source: Source, claim: Claim, notices: Notice[]): Globals {
  const { workflow, start, key, version, chat } = source;
  const fields = new Map<string, Field>();
  const opening = new Map<string, Json>();
  const changed = (message: string, hint: string) => notices.push({ code: 'IMPORT_CHANGED', message, hint });

  function declare(name: string, type: Field): Variable {
    const field = claim(labelOf(name) || 'variable');
    fields.set(field, type);
    return { keys: [field], type };
  }

  function withDefault(name: string, field: Field, value: Json): Field {
    if (removalsIn(value).length > 0) {
      const message = `The value of the variable ${quote(name)} is a credential, so it was left out.`;
      const hint = 'Keep it in the connection or tool that needs it, or give it to each run as a sensitive input.';
      notices.push({ code: 'IMPORT_CREDENTIAL', message, hint });
      return { ...field, input: true, sensitive: true };
    }
    try {
      return { ...field, default: constantFor(field, value) };
    } catch (error) {
      if (!(error instanceof Untranslatable)) throw error;
      changed(`The variable ${quote(name)} has no default, because ${error.message}.`, 'Give it one in `stateSchema`.');
      return field;
    }
  }

  function input(entry: JsonObject): [string, Variable] {
    const name = textOf(entry.variable);
    const field: Field = { ...inputField(entry), ...(chat && { scope: 'conversation' }) };
    const given = entry.default ?? '';
    const hasDefault = given !== '' && field.type !== 'file' && field.type !== 'array';
    const variable = declare(name, hasDefault ? withDefault(name, field, given) : field);
    const [renamed] = variable.keys;
    if (renamed !== name) changed(`The input ${quote(name)} is now ${quote(renamed)}.`, 'Have callers use that name.');
    return [name, variable];
  }

  function stored(entry: JsonObject, scope?: 'conversation'): [string, Variable] {
    const name = textOf(entry.name);
    const isSecret = entry.value_type === 'secret';
    const field = { ...fieldOf(textOf(entry.value_type)), ...described(entry), ...(scope && { scope }) };
    // Dify blanks a secret unless it is asked to export it.
    const variable = declare(name, withDefault(name, field, isSecret ? REMOVED : (entry.value ?? null)));
    const constant = variable.type.sensitive ? REMOVED : variable.type.default;
    return [name, scope ? variable : { ...variable, constant }];
  }

  const computed = (name: string, type: Field, value: Json) => {
    const variable = declare(name, type);
    opening.set(variable.keys[0], value);
    return variable;
  };
  const standIn = (name: string) => {
    changed(`Weft has no \`sys.${name}\`, so it is a field that holds the workflow's id.`, 'Change its default.');
    return declare(name, { ...TEXT, default: key });
  };
  const system: Record<string, () => Variable> = {
    query: () => ({ keys: ['sys', 'message'], type: TEXT }),
    files: () =>
      chat ? { keys: ['sys', 'files'], type: FILES } : declare('files', { ...FILES, input: true, default: [] }),
    conversation_id: () => ({ keys: ['sys', 'conversationId'], type: TEXT }),
    workflow_run_id: () => ({ keys: ['sys', 'runId'], type: TEXT }),
    user_id: () => computed('user_id', TEXT, { $expr: 'coalesce($.sys.endUserId, $.sys.userId)' }),
    timestamp: () => computed('timestamp', NUMBER, "{{ sys.now | date: '%s' }}"),
    app_id: () => standIn('app_id'),
    workflow_id: () => standIn('workflow_id'),
    dialogue_count() {
      if (!COUNTS_FROM_ZERO.test(version)) return { keys: ['sys', 'turn'], type: NUMBER };
      const message = '`sys.dialogue_count` is 0 in the first turn, as it was in the Dify that wrote this format.';
      changed(message, 'Later versions count from 1. For that, remove the "- 1" in the first step.');
      return computed('dialogue_count', NUMBER, { $expr: 'coalesce($.sys.turn, 1) - 1' });
    },
  };

  const used: Variables = new Map();
  const namespaces = new Map<string, Variables>([
    [start?.id ?? '', new Map(objectsIn(start?.data.variables).map(input))],
    ['conversation', new Map(objectsIn(workflow.conversation_variables).map((entry) => stored(entry, 'conversation')))],
    ['env', new Map(objectsIn(workflow.environment_variables).map((entry) => stored(entry)))],
  ]);

  function find(namespace: string, name: string): Variable | undefined {
    if (namespace !== 'sys') return namespaces.get(namespace)?.get(name);
    const variable = used.get(name) ?? own(system, name)?.();
    if (!variable) throw new Untranslatable(`Weft has nothing like the system variable ${quote(name)}`);
    used.set(name, variable);
    return variable;
  }
  return { find, fields, opening };
}

function inputField(entry: JsonObject): Field {
  const field = fieldOf(textOf(entry.type));
  const { label, options, max_length: longest } = entry;
  const choices = entry.type === 'select' && Array.isArray(options) ? [...new Set(options.map(textOf))] : [];
  const isBounded = entry.type !== 'select' && (field.type === 'string' || field.type === 'array');
  return {
    ...field,
    ...(entry.required ? { required: true } : { input: true }),
    ...(choices.length > 0 && { enum: choices }),
    ...(isBounded && Number.isSafeInteger(longest) && Number(longest) > 0 && { maxLength: Number(longest) }),
    ...(textOf(label) !== '' && label !== entry.variable && { title: textOf(label) }),
    ...described(entry),
  };
}

function described({ description, hint }: JsonObject): Pick<Field, 'description'> {
  const words = textOf(description) || textOf(hint);
  return words ? { description: words } : {};
}
