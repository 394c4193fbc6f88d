import { type Json, type JsonObject, isJsonObject, mapValues, own } from '../../base/json.js';
import { required } from '../../base/required.js';
import type { Ledger } from '../../compiler/ledger.js';
import type { Program } from '../../compiler/program.js';
import { ROOT_FRAME } from '../../compiler/run-state.js';
import type { Field, Fields } from '../../ir/field.js';
import { inputFields } from '../../ir/parse.js';
import { FieldMismatch, coerce } from '../../ir/values/coerce.js';

function conversationFields({ workflow }: Program): [string, Field][] {
  return [...workflow.graph.fields].filter(([, { scope }]) => scope === 'conversation');
}

/** What a completed turn leaves to the next. */
export function fieldsToKeep(program: Program, ledger: Ledger): JsonObject {
  const names = conversationFields(program).map(([name]) => name);
  return ledger.readForTrace({ frame: ROOT_FRAME, graph: required(program.graphs[0]) }, names);
}

/** The kept values that a program takes over. They may come from another version, so each has to fit anew. */
export function carriedInto(program: Program, kept: JsonObject): JsonObject {
  return Object.fromEntries(
    conversationFields(program).flatMap(([name, field]) => {
      const value = own(kept, name);
      // A field's bounds hold for each write, and not for what a reducer makes of them.
      const target = (field.reducer ?? 'replace') === 'replace' ? field : { type: field.type };
      try {
        return value === undefined ? [] : [[name, coerce(value, target, name)]];
      } catch (error) {
        if (error instanceof FieldMismatch) return [];
        throw error;
      }
    }),
  );
}

/** A conversation field that the caller leaves out keeps its value: it gets no default, and is not asked for again. */
export function turnInputFields(program: Program, kept: JsonObject, given: Json): Fields {
  const carried = carriedInto(program, kept);
  return mapValues(inputFields(program.workflow), (field, name) => {
    if (field.scope !== 'conversation' || (isJsonObject(given) && Object.hasOwn(given, name))) return field;
    const hasValue = Object.hasOwn(carried, name) || field.default !== undefined;
    return { ...field, default: undefined, required: field.required && !hasValue };
  });
}
