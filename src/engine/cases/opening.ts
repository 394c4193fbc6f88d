import { UserError } from '../../base/errors.js';
import type { JsonObject } from '../../base/json.js';
import type { Program } from '../../compiler/program.js';
import { acceptFields } from '../../ir/input.js';
import { inputFields } from '../../ir/parse.js';
import { shorten } from '../../ir/values/wording.js';
import { carriedInto, turnInputFields } from '../chat/fields.js';
import { REHEARSED_RUN_ID } from '../rehearsal/answers.js';
import type { Script } from '../rehearsal/rehearsal.js';
import type { Case } from './case.js';

/** What a run would start from. Throws a `UserError` where it would not be accepted. */
export function openingOf(program: Program, one: Case, now: Date): Pick<Script, 'input' | 'chat' | 'sys' | 'now'> {
  const { input = {}, chat, sys = {} } = one;
  const { limits } = program.language;
  const shared = {
    sys: { runId: sys.runId ?? REHEARSED_RUN_ID, userId: sys.userId ?? 'key_rehearsal' },
    now: sys.now === undefined ? now : new Date(sys.now),
  };
  if (!chat) return { ...shared, input: acceptFields(inputFields(program.workflow), input, 'input', limits) };

  const { message, files = [], memory = [], fields = {}, conversationId = 'conv_rehearsal', endUserId = null } = chat;
  const { turn = memory.length + 1 } = chat;
  const given = acceptFields(turnInputFields(program, fields, input), input, 'input', limits);
  return {
    ...shared,
    input: { ...requireCarried(program, fields), ...given },
    chat: { sys: { message, files, conversationId, turn, endUserId }, memory },
  };
}

/** A conversation drops what no longer fits, but in a case that is a mistake. */
function requireCarried(program: Program, fields: JsonObject): JsonObject {
  const carried = carriedInto(program, fields);
  const dropped = Object.keys(fields).find((name) => !Object.hasOwn(carried, name));
  if (dropped === undefined) return carried;
  const message = `\`chat.fields.${shorten(dropped)}\` is no conversation field, or its value does not fit.`;
  throw new UserError('INPUT_INVALID', message);
}
