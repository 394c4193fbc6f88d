import { type JsonObject, own } from '../../base/json.js';
import { required } from '../../base/required.js';
import { Ledger } from '../../compiler/ledger.js';
import type { Program } from '../../compiler/program.js';
import { ROOT_FRAME } from '../../compiler/run-state.js';
import { type FindFiles, acceptFieldsAndFiles } from '../../ir/input-files.js';
import { inputFields } from '../../ir/parse.js';
import { deepEquals } from '../../ir/values/compare.js';
import { carriedInto, turnInputFields } from '../chat/fields.js';

/**
 * What a run of `from` would have stored as its input, had it been a run of `to`. Throws the `UserError` that its caller
 * would have got. A stored input does not tell defaults and a conversation's fields from what the caller gave.
 */
export async function carryInput(
  stored: JsonObject,
  { from, to, isTurn }: { from: Program; to: Program; isTurn: boolean },
  findFiles: FindFiles,
): Promise<JsonObject> {
  const graph = required(from.graphs[0]);
  const defaults = new Ledger(from, {}).read({ frame: ROOT_FRAME, graph }, Object.keys(stored));
  const accepted = inputFields(to.workflow);
  const isKept = (name: string) => isTurn && graph.fields.get(name)?.scope === 'conversation';
  const kept = Object.fromEntries(Object.entries(stored).filter(([name]) => isKept(name)));
  const carried = carriedInto(to, kept);
  const given = Object.fromEntries(
    Object.entries(stored).filter(([name, value]) => {
      if (!own(accepted, name)) return !isKept(name) && !deepEquals(value, own(defaults, name) ?? null);
      return !Object.hasOwn(carried, name);
    }),
  );
  const fields = isTurn ? turnInputFields(to, kept, given) : accepted;
  const { values } = await acceptFieldsAndFiles(fields, given, 'input', to.language.limits, findFiles);
  return { ...carried, ...values };
}
